import type { Env, Runtime } from "../runtime/ports.ts";
import { fileAt, findProgram, pathsOf, spellings } from "../runtime/programs.ts";
import { finding } from "./item.ts";
import type { Finding } from "./types.ts";

const INTERPRETER = /^(python[\d.]*|node|bun|deno|tsx|uv|(ba|z|da)?sh|ruby|perl|php|pwsh)(\.exe)?$/;
const SCRIPT = /\.(py|[cm]?[jt]s|sh|bash|rb|pl|php|ps1)$/;
/** A larger file is a compiled program. */
const LARGEST_SCRIPT = 256 * 1024;

const missing = (path: string) => finding("fails", `${path} does not exist.`, "Restore it, or correct the path.");

function checkScript(runtime: Runtime, path: string, env: Env): Finding | undefined {
  const info = spellings(runtime, path, env).map((file) => fileAt(runtime, file)).find(Boolean);
  if (!info) return missing(path);
  if (runtime.platform === "win32") return undefined;
  if (!info.executable) return finding("fails", `${path} is not executable.`, "Run chmod +x on it.");
  try {
    if (info.size > LARGEST_SCRIPT || !/^#![^\n]*\r\n/.test(runtime.fs.readText(path))) return undefined;
    return finding("fails", `${path} has CRLF line ends, which break its #! line.`, "Save it with LF line ends.");
  } catch {
    // A program need not be readable.
  }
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
): Finding | undefined {
  const { basename, resolve } = pathsOf(runtime);
  const [program, ...args] = argv;
  if (!program) return undefined;
  const isPath = basename(program) !== program;
  const fault = isPath
    ? checkScript(runtime, resolve(cwd, program), env)
    : findProgram(runtime, program, env, cwd)
    ? undefined
    : finding("fails", `${program} is not on the PATH.`, "Install it, or give its whole path.");
  // Such arguments may hold a secret, so the program is not quoted.
  if (fault && (isPath ? /\s-/ : /\s/).test(program)) {
    return finding("fails", 'Its "command" holds arguments too.', 'Move them to "args".');
  }
  if (fault || !INTERPRETER.test(basename(program))) return fault;
  const script = args[args[0] === "run" ? 1 : 0];
  if (!script || !SCRIPT.test(script) || /^-|^\w{2,}:/.test(script)) return undefined;
  return fileAt(runtime, resolve(cwd, script)) ? undefined : missing(resolve(cwd, script));
}
