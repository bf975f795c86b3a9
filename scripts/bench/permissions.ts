/** Times permission decisions with 1,000 rules, beside the cost of only parsing the same line. */
import process from "node:process";
import { parse } from "unbash";
import { createPolicy } from "../../src/permissions/mod.ts";
import { nodeFileSystem } from "../../src/runtime/node_fs.ts";
import { parseRule } from "../../src/setup/rule.ts";
import type { Rule } from "../../src/setup/types.ts";

const RUNS = 2000;

/** `#` becomes a new number on each run, so that no cache has seen the path. */
const LINES = [
  "git status",
  "npm run task7 -- --watch",
  "git add -A && git commit -m 'Fix it' && git push origin main",
  "cat deno.json | grep -n name | head -5",
  "touch src/new#.ts",
];

/** One measured line. */
export interface Row {
  line: string;
  effect: string;
  /** The median time of a decision. */
  milliseconds: number;
  /** That time over the time that parsing alone takes. */
  timesParsing: number;
}

function median(line: string, job: (command: string) => unknown): number {
  const times = Array.from({ length: RUNS }, (_, run) => {
    const command = line.replace("#", String(run));
    const start = performance.now();
    job(command);
    return performance.now() - start;
  });
  return times.sort((a, b) => a - b)[RUNS / 2]!;
}

/** Measures each line against 800 command rules, 100 path rules and 100 rules for other tools. */
export function benchPermissions(): Row[] {
  const project = process.cwd();
  const rules = (count: number, ...forms: string[]): Rule[] =>
    forms.flatMap((form) =>
      Array.from(
        { length: count },
        (_, index) => parseRule(form.replace("#", String(index)), project, "settings.json")!,
      )
    );
  const policy = createPolicy({ fs: nodeFileSystem, platform: process.platform }, {
    allow: rules(100, "Bash(npm run task#:*)", "Bash(git verb# *)", "Bash(tool# *)", "Bash(make target#)", "mcp__s#"),
    ask: rules(100, "Bash(docker verb# *)"),
    deny: [
      ...rules(99, "Bash(git other# *)"),
      ...rules(1, "Bash(git push *)"),
      ...rules(100, "Bash(danger#:*)", "Bash(* --flag# *)"),
      ...rules(25, "Read(*.secret#)", "Read(vault#/**)", "Read(~/private#/**)", "Edit(/dist#/**)"),
    ],
    additionalDirectories: [],
  }, { project, home: "/home/user" });
  const decide = (command: string) => policy.decide({ tool: "Bash", input: { command } });
  return LINES.map((line) => {
    const time = median(line, decide);
    const timesParsing = Math.round(time / median(line, parse));
    return { line, effect: decide(line).effect, milliseconds: Number(time.toFixed(3)), timesParsing };
  });
}

if (import.meta.main) console.table(benchPermissions());
