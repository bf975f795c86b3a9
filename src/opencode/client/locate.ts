import { posix, win32 } from "node:path";
import type { Outcome, Runtime } from "../../runtime/ports.ts";

/** npm's Windows shims need a shell, so the programs behind them are named too. */
const WINDOWS_NAMES = [
  "opencode.exe",
  "node_modules/opencode-ai/bin/opencode.exe",
  "node_modules/@opencode/cli/bin/opencode.exe",
];

/** Finds the OpenCode program on the PATH, or where its own installer puts it. Throws when there is none. */
export function locateOpenCode({ fs, env, home, platform }: Runtime): string {
  const windows = platform === "win32";
  const path = windows ? win32 : posix;
  // A relative entry would run whatever a cloned repository calls `opencode`.
  const folders = (env.PATH ?? env.Path ?? "").split(path.delimiter).filter(path.isAbsolute);
  const names = windows ? WINDOWS_NAMES : ["opencode", "opencode2"];
  const program = [...folders, path.join(home, ".opencode", "bin")]
    .flatMap((folder) => names.map((name) => path.join(folder, name)))
    .find((file) => {
      const info = fs.realPath(file) === undefined ? undefined : fs.stat(file);
      return info?.kind === "file" && (windows || info.executable);
    });
  if (program) return program;
  throw new Error("OpenCode was not found on the PATH or in ~/.opencode/bin. Install it from https://opencode.ai.");
}

/** An OpenCode's version. */
export interface Version {
  major: 1 | 2;
  text: string;
}

/** Reads the answer to `opencode --version`. */
export function versionIn({ code, stdout }: Outcome): Version | undefined {
  const text = code === 0 && stdout.match(/\d+\.\d+\.\d+\S*/)?.[0];
  return text ? { major: parseInt(text) >= 2 ? 2 : 1, text } : undefined;
}
