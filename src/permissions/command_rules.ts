import type { Rule } from "../setup/mod.ts";
import { matchesPieces } from "../text/mod.ts";

/** A specifier without the escapes that Claude Code saves it with, and with the older `:*` ending read as ` *`. */
function patternOf(specifier: string): string {
  return specifier.trim().replace(/\\([()\\])/g, "$1").replace(/:\*$/, " *");
}

/** The specifier that matches this command and no other. */
export function escapeCommand(command: string): string {
  return command.replace(/[()\\*]/g, "\\$&");
}

/** Compiles a specifier such as `git push *` or `git push:*`. Either also matches `git push` alone. */
export function commandPattern(specifier: string): (command: string) => boolean {
  const pieces = patternOf(specifier).split(/(?<!\\)\*/).map((piece) => piece.replaceAll("\\*", "*"));
  const bare = pieces.length === 2 && pieces[1] === "" && pieces[0]!.endsWith(" ") ? pieces[0]!.trimEnd() : undefined;
  return (command) => command === bare || matchesPieces(pieces, command);
}

/** Whether a rule spells out one command, with no wildcard. */
export function isExact(rule: Rule): boolean {
  return !/(?<!\\)\*/.test(rule.specifier!);
}

/** Compiles Bash rules into a function that finds those matching a command. Rules are indexed by program, for speed. */
export function compileCommandRules(rules: Rule[]): (command: string) => Rule[] {
  const byProgram = new Map<string, { rule: Rule; test: (command: string) => boolean }[]>();
  for (const rule of rules) {
    const program = firstWord(patternOf(rule.specifier!));
    const key = program.includes("*") ? "*" : program;
    if (!byProgram.has(key)) byProgram.set(key, []);
    byProgram.get(key)!.push({ rule, test: commandPattern(rule.specifier!) });
  }
  return (command) =>
    [firstWord(command), "*"]
      .flatMap((key) => byProgram.get(key)?.filter(({ test }) => test(command)) ?? [])
      .map(({ rule }) => rule);
}

function firstWord(text: string): string {
  return text.split(" ", 1)[0]!;
}
