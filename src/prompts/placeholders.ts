/** What a placeholder stands for. */
export interface Value {
  text: string;
  /** The arguments that it gives a shell command when it is not quoted. */
  words: string[];
}

/** Fills the placeholders of one invocation. */
export interface Placeholders {
  /** Replaces each placeholder in a template, once, with what `render` makes of its value. */
  fill(template: string, render?: (value: Value) => string): string;
  /** Whether any placeholder has taken the arguments so far. */
  tookArguments(): boolean;
}

const WORD = /(?:\\["'\\\s]|"(?:\\.|[^"\\])*"|'[^']*'|\S)+/gs;
const QUOTING = /\\(["'\\\s])|"((?:\\.|[^"\\])*)"|'([^']*)'/gs;

/** Splits typed text into arguments. Quotes group words; a lone quote and the backslashes of a path are kept. */
function splitArguments(text: string): string[] {
  return (text.match(WORD) ?? []).map((word) =>
    word.replace(QUOTING, (_, escaped, double, single) => escaped ?? single ?? double)
  );
}

/** `awk '{print $1}'`, whose fields are awk's own. */
const AWK = /awk(?: +-F *\S+)? +'\{ *print +\$\d+(?: *, *\$\d+)* *\}'/;
const VARIABLE = /\$\{(?<variable>[\w.-]+)\}/;
/** Not a price, such as `$1.50`, `$1,000`, `$1k` or `US$1`. */
const POSITION = /(?<!\b[A-Z]{1,2}\$)(?<position>0|[1-9]\d*)(?!\w|\.\d|,\d{3}(?!\d))/;

function patternFor(names: string[]): RegExp {
  const escaped = names.filter((name) => !/^\d*$/.test(name)).map((name) => name.replace(/\W/g, "\\$&"));
  const name = escaped.sort((a, b) => b.length - a.length).join("|") || "(?!)";
  const argument = `ARGUMENTS\\[(?<index>\\d+)\\]|(?<name>${name})(?![\\w[])|ARGUMENTS|${POSITION.source}`;
  const escape = `(?<!\\\\)(?<escape>\\\\)\\$(?=\\d|ARGUMENTS|(?:${name})(?![\\w[]))`;
  return new RegExp(
    `(?<kept>${AWK.source}|(?<!\\\\)\\\\(?:\\\\\\\\)+\\$)|${escape}|${VARIABLE.source}|\\$(?:${argument})`,
    "g",
  );
}

/** Prepares `$ARGUMENTS`, `$ARGUMENTS[0]`, `$0`, `$name` and `${VARIABLE}`. */
export function createPlaceholders(args: string, names: string[], variables: Record<string, string>): Placeholders {
  const words = splitArguments(args);
  const pattern = patternFor(names);
  const single = (text: string | undefined) => text === undefined ? undefined : { text, words: [text] };
  let took = false;

  function valueOf({ variable, name, index, position }: Record<string, string | undefined>): Value | undefined {
    if (variable) return single(Object.hasOwn(variables, variable) ? variables[variable] : undefined);
    if (name) return single(words[names.indexOf(name)]) ?? { text: "", words: [] };
    return index ?? position ? single(words[Number(index ?? position)]) : { text: args, words };
  }

  return {
    fill: (template, render = ({ text }) => text) =>
      template.replace(pattern, (match, ...rest) => {
        const groups = rest.at(-1);
        if (groups.escape) return "$";
        const value = groups.kept ? undefined : valueOf(groups);
        took ||= !!value && !groups.variable;
        return value ? render(value) : match;
      }),
    tookArguments: () => took,
  };
}
