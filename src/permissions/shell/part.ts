import { type Arguments, readArguments } from "./options.ts";
import type { Word } from "./words.ts";

/** Variables that cannot change which code a command runs. */
const HARMLESS = new RegExp(
  "^(NODE_ENV|CI|NO_COLOR|FORCE_COLOR|TERM|COLORTERM|TZ|LANG|LANGUAGE|LC_[A-Z]+|RUST_(LOG|BACKTRACE)|" +
    "GO(OS|ARCH|111MODULE|EXPERIMENT)|CGO_ENABLED|PYTHON(UNBUFFERED|DONTWRITEBYTECODE))=",
);

/** One simple command of a line. */
export interface LinePart {
  /** Its leading `NAME=value` words. */
  settings: string[];
  /** The program and its arguments. */
  words: Word[];
  /** The commands that it runs in turn, as `timeout`, `sudo` and `sh -c` do. */
  inner: LinePart[];
  /** Whether it needs no approval beyond that of its inner commands, as `timeout` does and `sudo` does not. */
  transparent: boolean;
  /** Whether it may run elsewhere than in the project's own folder. */
  moved: boolean;
}

/** A program's name, without its folder or `.exe`. */
export function programOf([name]: Word[]): string {
  return (name?.value ?? "").split(/[\\/]/).at(-1)!.replace(/\.exe$/i, "");
}

/** Git's own options, and the subcommand with its arguments. */
export function gitArguments(words: Word[]): Arguments {
  return readArguments(words.slice(1), "-C -c --git-dir --work-tree --namespace --config-env", true);
}

/** Whether none of the variables set before a command can change which code it runs. */
export function hasHarmlessSettings({ settings }: LinePart): boolean {
  return settings.every((setting) => HARMLESS.test(setting));
}

function join(settings: string[], words: Word[]): string[] {
  return (["text", "value"] as const).map((form) => [...settings, ...words.map((word) => word[form])].join(" ").trim());
}

/** The texts by which an allow rule may know a command: with and without quotes and harmless variables. */
export function spellingsOf(part: LinePart): string[] {
  const { settings, words } = part;
  return [...new Set([...join(settings, words), ...hasHarmlessSettings(part) ? join([], words) : []])];
}

/** The texts by which a deny rule knows a command: also without any variables, its folder, and git's own options. */
export function disguisesOf({ settings, words }: LinePart): string[] {
  const program = programOf(words).toLowerCase();
  const plain = (rest: Word[]) => [program, ...rest.map((word) => word.value)].filter(Boolean).join(" ");
  const subcommand = program === "git" ? [plain(gitArguments(words).operands)] : [];
  return [...new Set([...join(settings, words), ...join([], words), plain(words.slice(1)), ...subcommand])];
}
