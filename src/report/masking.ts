/**
 * Hides the secrets in a command line that the user is asked to trust. A log may hide too much, but here that would
 * let a repository hide what it runs. So only a word that cannot be code is ever masked.
 *
 * @module
 */

/** The characters of a secret. None of them means anything to a shell. */
const INERT = String.raw`[\w+=.,:@%/!-]+`;
/** The end of a name that announces a secret. */
const NAME = String.raw`(?:key|token|secret|password|passwd|(?<![a-z])pass|auth|authorization)`;
/** Each matches a secret by what stands before it. */
const SECRETS = [
  String.raw`(?<=:\/\/)[\w+=.,:%!-]+(?=@)`,
  String.raw`(?<=${NAME}\\?["']?(?:=|: ?)\\?["']?(?:(?:Bearer|Basic|token) )?)(?!(?:Bearer|Basic|token) )${INERT}`,
  String.raw`(?<=(?:--[\w-]{0,30}${NAME}|\bBearer|\bBasic) ["']?)${INERT}`,
  String.raw`(?<=\s(?:-u|--user)[ =]?["']?[\w.@-]{1,99}:)${INERT}`,
  String.raw`(?<=\b(?:mysql\w{0,9}|mariadb)\b[^|;&\n]{0,200}\s-p)${INERT}`,
  String.raw`\b(?:sk-|gh[pousr]_|github_pat_|xox[a-z]-|AKIA)[\w-]{8,}`,
].map((source) => new RegExp(source, "gi"));
const ADDRESS = /(https?:\/\/[\w.:@…-]+)([/?][\w+=.,:@%/?#~…-]*(?:&[\w.-]+=[\w+=.,:@%/~…-]*)*)/gi;
const BUILT_INS = [
  "eval",
  "exec",
  "source",
  "command",
  "builtin",
  "trap",
  "alias",
  "cd",
  "export",
  "set",
  "unset",
  ".",
];
/** How far around a secret its command is looked at. */
const REACH = 500;

/** Whether a word looks made by a machine, as a key does and the name of a script does not. */
function isRandom(word: string): boolean {
  return /^[\w+=/-]{16,}$/.test(word) && /\d/.test(word) || /^[A-Z\d_]{6,}$/.test(word);
}

/** Whether the word that a text ends in is a program's name or the target of a redirect. */
function isCodePosition(before: string): boolean {
  const word = /[^\s;&|()`<>]*$/.exec(before)![0];
  const lead = before.slice(0, before.length - word.length).replace(/[ \t]+$/, "");
  return /[<>]$/.test(lead) || /^["']?[.~]*\//.test(word) || /(^|[;|(`\n]|&&| &)$/.test(lead) && !/^\w+=/.test(word);
}

/** Whether an address is one that is only sent to: what comes back is neither saved, piped nor substituted. */
function isOnlySentTo(before: string, after: string): boolean {
  const command = before.split(/[;\n]|&&|\|/).at(-1) + " " + after.split(/[;\n]|&&|\|\|/)[0];
  const kept = command.replace(/(\d?>|-o) ?(\/dev\/null|&\d)/g, "");
  // An http hook or a server only ever gets requests.
  if (/^(POST |connects to )$/.test(before)) return true;
  return /^\s*(\w+=\S* )*curl /.test(command) && !/[|>`()]|\s-[a-zA-Z]*[oOK]|--(output|remote-name|config)/.test(kept);
}

/**
 * A command line with its secrets masked, and every command, operator, redirect and path left as it is.
 *
 * @param isProgram Whether a word is the name of a program on the PATH.
 */
export function maskInertSecrets(line: string, isProgram: (word: string) => boolean): string {
  const expanded = new Set(line.match(/(?<=\$\{?)\w+/g));
  const mask = (secret: string, at: number, text: string) => {
    const before = text.slice(Math.max(0, at - REACH), at);
    const isPath = /^[.~-]|^\/|:\/\/|\.[a-z]{1,4}$/.test(secret) || secret.includes("/") && !isRandom(secret);
    // `KEY=tool; $KEY` runs the value.
    const mayRun = expanded.has(/(\w+)=["']?$/.exec(before)?.[1] ?? "") && !isRandom(secret);
    return isPath || mayRun || isCodePosition(before) || BUILT_INS.includes(secret) || isProgram(secret) ? secret : "…";
  };
  const maskAddress = (address: string, origin: string, rest: string, at: number, text: string) => {
    const [before, after] = [text.slice(Math.max(0, at - REACH), at), text.slice(at + address.length).slice(0, REACH)];
    if (isCodePosition(before)) return address;
    const [path = "", query = ""] = rest.split(/(?=\?)(.*)/);
    // What is fetched may be run, so its path stays, less the parts that look like keys.
    const shown = isOnlySentTo(before, after)
      ? path.replace(/^\/[^…]+/, "/…")
      : path.replace(/[^/]+/g, (part) => isRandom(part) ? "…" : part);
    return origin + shown + query.replace(/=[^&]+/g, "=…");
  };
  return SECRETS.reduce((text, secrets) => text.replace(secrets, mask), line).replace(ADDRESS, maskAddress);
}
