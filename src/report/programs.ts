import { SCRIPT_NAME } from "../hooks/mod.ts";
import { literal, unwrap } from "../permissions/mod.ts";
import { type Env, fileAt, findProgram, pathsOf, type Runtime, spellings } from "../runtime/mod.ts";
import { dueTo, fault } from "./diagnostic.ts";
import type { Explanation } from "./types.ts";

const INTERPRETER = /^(python[\d.]*|node|bun|deno|tsx|uv|(ba|z|da)?sh|ruby|perl|php|pwsh)(\.exe)?$/;
/** Programs that start another, where they are and with the same PATH. */
const STARTER = /^(env|timeout|nohup|nice)$/;
/** A larger file is a compiled program. */
const LARGEST_SCRIPT = 256 * 1024;

const missing = (path: string) => fault(`${path} does not exist.`, "Restore it, or correct the path.");

/** The text of a script. It is empty for a compiled program, and for a file that is missing or cannot be read. */
export function scriptText(runtime: Runtime, path: string): string {
  try {
    return fileAt(runtime, path) ? runtime.fs.readText(path, LARGEST_SCRIPT) : "";
  } catch {
    return "";
  }
}

function checkScript(runtime: Runtime, path: string, env: Env): Explanation | undefined {
  const info = spellings(runtime, path, env).map((file) => fileAt(runtime, file)).find(Boolean);
  if (!info) return missing(path);
  if (runtime.platform === "win32") return undefined;
  if (!info.executable) return fault(`${path} is not executable.`, "Run chmod +x on it.");
  if (!/^#![^\n]*\r\n/.test(scriptText(runtime, path))) return undefined;
  return fault(`${path} has CRLF line ends, which break its #! line.`, "Save it with LF line ends.");
}

/** The words of the program that a starter runs. There are none when an option or a new PATH may change its place. */
function startedBy(argv: (string | undefined)[]): string[] {
  const [words = []] = unwrap(argv.map((word) => literal(word ?? ""))).commands ?? [];
  const values = words.map(({ value }) => value);
  const started = values.slice(values.findIndex((value) => !/^\w+=/.test(value)));
  const own = argv.slice(1, -started.length);
  return own.some((word) => word === undefined || /^(-|PATH=)/.test(word)) ? [] : started;
}

/**
 * Why a program would not start, or would not find the script that it is given.
 *
 * @param argv Its words, with `undefined` for those that are known only when it runs.
 */
export function checkProgram(
  runtime: Runtime,
  argv: (string | undefined)[],
  cwd: string,
  env: Env,
): Explanation | undefined {
  const { basename, resolve } = pathsOf(runtime);
  const [program, ...args] = argv;
  if (!program) return undefined;
  const isPath = basename(program) !== program;
  const flaw = isPath
    ? checkScript(runtime, resolve(cwd, program), env)
    : findProgram(runtime, program, env, cwd)
    ? undefined
    : dueTo("machine", fault(`${program} is not on the PATH.`, "Install it, or add its folder to the PATH."));
  // The arguments may hold a secret, so this message does not repeat the command.
  if (flaw && (isPath ? /\s-/ : /\s/).test(program)) {
    return fault('Its "command" holds arguments too.', 'Move them to "args".');
  }
  if (!flaw && STARTER.test(basename(program))) return checkProgram(runtime, startedBy(argv), cwd, env);
  if (flaw || !INTERPRETER.test(basename(program))) return flaw;
  const script = args[args[0] === "run" ? 1 : 0];
  if (!script || !SCRIPT_NAME.test(script) || /^-|^\w{2,}:/.test(script)) return undefined;
  return fileAt(runtime, resolve(cwd, script)) ? undefined : missing(resolve(cwd, script));
}
