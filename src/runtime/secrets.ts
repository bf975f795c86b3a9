/** The names under which providers' settings, stored credentials and the environment hold keys. */
const SECRET_NAME = /^(key|access|refresh|authorization)$|(api|access|[-_])key$|(token|secret|auth)$|bearer/i;
/** Anything shorter is a stand-in such as `none`, and hiding it would garble replies. */
const SHORTEST = 8;
/** The forms that secrets take in a command line, each with what is left of it. */
const MASKS: readonly [RegExp, string][] = [
  [/(:\/\/)[^\s/"']*@/g, "$1…@"],
  [/(https?:\/\/[^\s/?"'<>|;`]+)[^\s"'<>|;`]*/gi, "$1/…"],
  [/(\s(?:-u|--user)[ =]?["']?[^\s:]+:)\S+/g, "$1…"],
  [/(\b(?:mysql\w*|mariadb)\b[^|;&\n]{0,200}?\s-p)[^\s)]+/g, "$1…"],
  [/\b(Bearer|Basic)\s+[^\s"']+/gi, "$1 …"],
  [
    /((?:key|token|secret|pass(?:word|wd)?|auth)\w{0,20}["']?(?:\s?:\s?|\s=\s?|=)|--[\w-]{0,30}(?:key|token|secret|password) )("[^"]*"|'[^']*'|\S+)/gi,
    "$1…",
  ],
  [/\b(?:sk-|gh[pousr]_|github_pat_|xox[a-z]-|AKIA)[\w-]{8,}/g, "…"],
];

/** The keys that must not appear in a reply or a session file. */
export interface Secrets {
  /** Remembers more of them. */
  add(secrets: string[]): void;
  /** Takes them out of a text. */
  redact(text: string): string;
}

/** Finds the keys anywhere in a JSON value, by the names of their fields. */
export function secretsIn(value: unknown, name = ""): string[] {
  if (typeof value === "string") return SECRET_NAME.test(name) ? [value.replace(/^(Bearer|Basic) /i, "").trim()] : [];
  return Object.entries(value ?? {}).flatMap(([field, inner]) => secretsIn(inner, field));
}

/** Starts a collection of secrets. */
export function collectSecrets(initial: string[]): Secrets {
  let known: string[] = [];
  const add = (secrets: string[]) => {
    // Longest first, or a key that holds another would be left in part.
    known = [...new Set([...known, ...secrets])].filter(({ length }) => length >= SHORTEST)
      .sort((a, b) => b.length - a.length);
  };
  add(initial);
  return { add, redact: (text) => known.reduce((rest, secret) => rest.replaceAll(secret, "[redacted]"), text) };
}

/** Takes out of a command line what commonly carries a secret: URL paths, header tokens and key-like values. */
export function withoutSecrets(text: string): string {
  return MASKS.reduce((rest, [pattern, mask]) => rest.replace(pattern, mask), text);
}
