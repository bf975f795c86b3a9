import type { Word } from "./words.ts";

/** A command's arguments, sorted into options and operands. */
export interface Arguments {
  /** Each option on its own, as `-x` or `--name`, with its value if it takes one. */
  options: { name: string; value?: Word }[];
  operands: Word[];
}

/**
 * Reads arguments as getopt does. `valued` lists the options that take a value, separated by spaces.
 * With `untilOperand`, the first operand ends the options, as it does for a command that runs another.
 */
export function readArguments(words: Word[], valued = "", untilOperand = false): Arguments {
  const takesValue = (name: string) => ` ${valued} `.includes(` ${name} `);
  const options: Arguments["options"] = [];
  const operands: Word[] = [];
  let at = 0;
  for (; at < words.length; at++) {
    const word = words[at]!;
    const { value } = word;
    const rest = (from: number) => ({ ...word, value: value.slice(from) });
    if (value === "--") return { options, operands: operands.concat(words.slice(at + 1)) };
    if (!value.startsWith("-") || value === "-") {
      if (untilOperand) break;
      operands.push(word);
    } else if (value.startsWith("--")) {
      const name = value.split("=", 1)[0]!;
      const attached = name === value ? undefined : rest(name.length + 1);
      options.push({ name, value: attached ?? (takesValue(name) ? words[++at] : undefined) });
    } else {
      for (let letter = 1; letter < value.length; letter++) {
        const name = `-${value[letter]}`;
        const last = letter === value.length - 1;
        options.push({ name, value: takesValue(name) ? last ? words[++at] : rest(letter + 1) : undefined });
        if (takesValue(name)) break;
      }
    }
  }
  return { options, operands: operands.concat(words.slice(at)) };
}

/** Whether an option is in a space-separated list. A long one may be cut short, as getopt allows. */
export function isListed(name: string, names = ""): boolean {
  return ` ${names} `.includes(name.startsWith("--") ? ` ${name}` : ` ${name} `);
}

/** Whether any of the options in a space-separated list is given. */
export function hasOption({ options }: Arguments, names: string): boolean {
  return options.some(({ name }) => isListed(name, names));
}

/** The values given to the options in a space-separated list. */
export function valuesOf({ options }: Arguments, names: string): Word[] {
  return options.flatMap(({ name, value }) => isListed(name, names) && value || []);
}
