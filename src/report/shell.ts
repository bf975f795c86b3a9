import { resolve } from "node:path";
import { type Command, forEachChild, parse, type SyntaxNode, type Word } from "unbash";
import { expandWord } from "../permissions/mod.ts";
import type { Env, Runtime } from "../runtime/mod.ts";
import { doubt, dueTo, fault } from "./diagnostic.ts";
import { checkProgram } from "./programs.ts";
import type { Explanation } from "./types.ts";

/** Built-ins after which the next command still runs, and is looked for in the same places. */
const HARMLESS = /^(echo|printf|read|set|true|:|umask|trap)$/;
/** Built-ins that may decide whether the next command runs, or where it is looked for. */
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
function checkDialect({ fs }: Runtime, nodes: SyntaxNode[]): Explanation[] {
  const addition = nodes.map(({ type }) => BASH_ONLY[type]).find(Boolean);
  if (!addition || !fs.realPath("/bin/sh")?.endsWith("/dash")) return [];
  return [
    fault(`Hooks run in /bin/sh, which has no ${addition} here.`, "Move the command into a bash script."),
  ];
}

/** The variables that a line reads, and that neither it nor the environment sets. */
function namesLeftUnset(nodes: SyntaxNode[], line: string, env: Env): string[] {
  const read = new Set(
    nodes.flatMap((node) => variableOf(node) ?? []).filter((name) =>
      env[name] === undefined && !SHELL_VARIABLE.test(name)
    ),
  );
  // A name that also appears without `$` is probably set by the line itself, as in `X=1`, `for X` or `read X`.
  // One that is tested with -n or -z is expected to be unset at times.
  const handled = new Set(line.match(/(?<![\w${])\w+|(?<=-[nz] "?\$\{?)\w+/g));
  return /(^|[\s;&])(source|eval|\.) /.test(line) ? [] : [...read].filter((name) => !handled.has(name));
}

/** Checks the commands that are sure to run. It stops at the first condition, so `[ -x f ] && ./f` is no fault. */
function checkCommands(runtime: Runtime, script: SyntaxNode, cwd: string, env: Env, unset: string[]): Explanation[] {
  const faults: Explanation[] = [];
  const valueOf = (word: Command["args"][number]) => {
    const [first, second] = expandWord(word, (name) => {
      const value = name === "HOME" ? runtime.home : name === "PWD" ? cwd : env[name] || undefined;
      return value === undefined ? undefined : [value];
    });
    return first && !second && !first.glob && !/[$`]/.test(first.value) ? first.value : undefined;
  };
  const unquoted = ({ parts = [] }: Word) => parts.flatMap((part) => variableOf(part) ?? []);

  /** Checks one node, and says whether the commands after it are sure to run too. */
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
      faults.push(fault(`$${split} holds a space, and is not quoted.`, `Write "$${split}".`));
    } else if (absent) faults.push(unsetVariable(absent, fault));
    if (split || absent) return false;
    if (argv[0] === "cd") return !!argv[1] && !!(cwd = resolve(cwd, argv[1]));
    // Git Bash has programs and paths of its own, so on Windows only a path inside the project can be checked.
    const flaw = checkProgram(runtime, argv, cwd, env);
    if (flaw && (runtime.platform !== "win32" || flaw.cause.includes(cwd))) faults.push(flaw);
    return true;
  }
  goesOn(script);
  return faults;
}

/** Says that a variable is not set, as a `fault` or as a `doubt`. */
export function unsetVariable(name: string, explain: typeof fault): Explanation {
  const cause = `The variable ${name} is not set.`;
  if (name.startsWith("CLAUDE_PLUGIN_OPTION_")) {
    return dueTo("machine", explain(cause, 'Set the option in "pluginConfigs".'));
  }
  if (name.startsWith("CLAUDE_PLUGIN_")) {
    return explain(cause, "Only a plugin's hooks have it: use $CLAUDE_PROJECT_DIR.");
  }
  if (name.startsWith("CLAUDE_")) {
    return explain(cause, "Claude Code does not set it either: read the JSON on standard input.");
  }
  return dueTo("machine", explain(cause, 'Export it, or add it to "env" in the settings.'));
}

/** What would go wrong with a hook's shell line, as far as that can be told without running it. */
export function checkShellLine(runtime: Runtime, line: string, cwd: string, env: Env): Explanation[] {
  try {
    const script = parse(line);
    if (script.errors?.length) return [fault("Its command is not valid shell.", "Check its quotes.")];
    const nodes = everyNode(script);
    const unset = namesLeftUnset(nodes, line, env);
    const faults = [...checkDialect(runtime, nodes), ...checkCommands(runtime, script, cwd, env, unset)];
    const others = unset.map((name) => unsetVariable(name, name.startsWith("CLAUDE_") ? fault : doubt));
    return [...faults, ...others.filter(({ cause }) => !faults.some((known) => known.cause === cause))];
  } catch (error) {
    // A line nested too deeply to walk is left to the shell.
    if (error instanceof RangeError) return [];
    throw error;
  }
}
