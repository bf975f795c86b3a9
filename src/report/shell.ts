import { resolve } from "node:path";
import { type Command, forEachChild, parse, type SyntaxNode, type Word } from "unbash";
import { expandWord } from "../permissions/shell/words.ts";
import type { Env, Runtime } from "../runtime/ports.ts";
import { finding } from "./item.ts";
import { checkProgram } from "./programs.ts";
import type { Finding } from "./types.ts";

/** Built-ins after which the next command still runs, and is looked for in the same places. */
const HARMLESS = /^(echo|printf|read|set|true|:|umask|trap)$/;
const STEERING =
  /^(\[|\.|alias|builtin|command|declare|eval|exec|exit|export|false|hash|kill|local|pushd|pwd|return|shift|source|test|type|ulimit|unset|wait)$/;
const BASH_ONLY: Partial<Record<SyntaxNode["type"], string>> = {
  TestCommand: "[[ ]]",
  HereString: "<<<",
  ProcessSubstitution: "<( )",
};
/** The shell sets these itself. */
const SHELL_VARIABLE = /^(_|IFS|PPID|RANDOM|SECONDS|LINENO|OLDPWD|OSTYPE|HOSTNAME|E?UID|REPLY|PIPESTATUS|BASH\w*)$/;

/** The name in `$NAME` or `${NAME}`. One with a default or another operation gives nothing. */
function variableOf(node: SyntaxNode): string | undefined {
  const isVariable = node.type === "SimpleExpansion" || node.type === "ParameterExpansion";
  return isVariable ? /^\$\{?([A-Za-z_]\w*)\}?$/.exec(node.text)?.[1] : undefined;
}

function everyNode(node: SyntaxNode, nodes: SyntaxNode[] = []): SyntaxNode[] {
  nodes.push(node);
  forEachChild(node, (child) => void everyNode(child, nodes));
  return nodes;
}

/** Hooks run in /bin/sh, which on Debian and Ubuntu knows nothing of bash's additions. */
function checkDialect({ fs }: Runtime, nodes: SyntaxNode[]): Finding[] {
  const addition = nodes.map(({ type }) => BASH_ONLY[type]).find(Boolean);
  if (!addition || !fs.realPath("/bin/sh")?.endsWith("/dash")) return [];
  return [
    finding("fails", `Hooks run in /bin/sh, which has no ${addition} here.`, "Move the command into a bash script."),
  ];
}

/** The variables that a line reads, and that neither it nor the environment sets. */
function unsetVariables(nodes: SyntaxNode[], line: string, env: Env): string[] {
  const read = new Set(
    nodes.flatMap((node) => variableOf(node) ?? []).filter((name) =>
      env[name] === undefined && !SHELL_VARIABLE.test(name)
    ),
  );
  // A name that also stands bare is assigned, looped over or read in, and one after -n or -z is expected to be unset.
  const handled = new Set(line.match(/(?<![\w${])\w+|(?<=-[nz] "?\$\{?)\w+/g));
  return /(^|[\s;&])(source|eval|\.) /.test(line) ? [] : [...read].filter((name) => !handled.has(name));
}

/** Checks the commands that are sure to run, and stops at the first that may guard or steer those after it. */
function checkCommands(runtime: Runtime, script: SyntaxNode, cwd: string, env: Env, unset: string[]): Finding[] {
  const findings: Finding[] = [];
  const valueOf = (word: Command["args"][number]) => {
    const [first, second] = expandWord(word, (text) => {
      const [name = "", fallback] = text.split(":-");
      const value = name === "HOME" ? runtime.home : name === "PWD" ? cwd : env[name] || fallback;
      return value === undefined ? undefined : [value];
    });
    return first && !second && !first.glob && !/[$`]/.test(first.value) ? first.value : undefined;
  };
  const unquoted = ({ parts = [] }: Word) => parts.flatMap((part) => variableOf(part) ?? []);

  function goesOn(node: SyntaxNode): boolean {
    if (node.type === "Script" || node.type === "Pipeline") return node.commands.every(goesOn);
    if (node.type === "Statement") return goesOn(node.command);
    if (node.type === "AndOr") {
      const moves = (child: SyntaxNode) => child.type === "Command" && child.name?.text === "cd";
      return node.commands.every((child, index) => goesOn(child) && moves(child) && node.operators[index] !== "||");
    }
    if (node.type !== "Command" || node.prefix.some((item) => item.type === "Assignment" && item.name in env)) {
      return false;
    }
    if (!node.name) return true;
    const words = [node.name, ...node.args].slice(node.name.text === "exec" ? 1 : 0);
    const leading = words.slice(0, 3).filter((word) => word.type === "Word");
    const argv = words.map(valueOf);
    if (HARMLESS.test(argv[0] ?? "")) return true;
    if (STEERING.test(argv[0] ?? "")) return false;

    const split = leading.flatMap(unquoted).find((name) => /\s/.test(env[name] ?? ""));
    const absent = unset.find((name) => leading.some(({ text }) => text.match(`^"?\\$\\{?${name}\\}?"?/`)));
    if (split?.startsWith("CLAUDE_")) {
      findings.push(finding("fails", `$${split} holds a space, and is not quoted.`, `Write "$${split}".`));
    } else if (absent) findings.push(unsetFinding(absent, "fails"));
    if (split || absent) return false;
    if (argv[0] === "cd") return !!argv[1] && !!(cwd = resolve(cwd, argv[1]));
    // Git Bash has programs and paths of its own, so on Windows only a path inside the project can be checked.
    const fault = checkProgram(runtime, argv, cwd, env);
    if (fault && (runtime.platform !== "win32" || fault.cause.includes(cwd))) findings.push(fault);
    return true;
  }
  goesOn(script);
  return findings;
}

function unsetFinding(name: string, status: Finding["status"]): Finding {
  const remedy = name.startsWith("CLAUDE_PLUGIN_")
    ? "Only a plugin's hooks have it: use $CLAUDE_PROJECT_DIR."
    : name.startsWith("CLAUDE_")
    ? "Claude Code does not set it either: read the JSON on standard input."
    : 'Export it, or add it to "env" in the settings.';
  return finding(status, `The variable ${name} is not set.`, remedy);
}

/** What would go wrong with a hook's shell line, as far as that can be told without running it. */
export function checkShellLine(runtime: Runtime, line: string, cwd: string, env: Env): Finding[] {
  try {
    const script = parse(line);
    if (script.errors?.length) return [finding("fails", "Its command is not valid shell.", "Check its quotes.")];
    const nodes = everyNode(script);
    const unset = unsetVariables(nodes, line, env);
    const faults = [...checkDialect(runtime, nodes), ...checkCommands(runtime, script, cwd, env, unset)];
    const others = unset.map((name) => unsetFinding(name, name.startsWith("CLAUDE_") ? "fails" : "differs"));
    return [...faults, ...others.filter(({ cause }) => !faults.some((fault) => fault.cause === cause))];
  } catch (error) {
    // A line nested too deeply to walk is left to the shell.
    if (error instanceof RangeError) return [];
    throw error;
  }
}
