import { win32 } from "node:path";
import type { Runtime } from "./ports.ts";

type System = Pick<Runtime, "platform" | "env" | "fs">;

/** Git for Windows carries the bash in which Claude Code runs shell code there. */
function gitBash({ env, fs }: System): string | undefined {
  const besideGit = (env.PATH ?? env.Path ?? "").split(";")
    .filter((folder) => /\\git\\(cmd|bin)\\?$/i.test(folder))
    .map((folder) => win32.join(folder, "..", "bin", "bash.exe"));
  const usual = win32.join(env.ProgramFiles ?? "C:\\Program Files", "Git", "bin", "bash.exe");
  return [env.CLAUDE_CODE_GIT_BASH_PATH, ...besideGit, usual].find((file) => file && fs.stat(file));
}

/** The program and arguments that run a line of shell code as Claude Code would on this system. */
export function shellCommand(system: System, code: string, shell: "sh" | "bash" | "powershell"): string[] {
  const windows = system.platform === "win32";
  const posix = shell === "powershell" ? undefined : windows ? gitBash(system) : shell === "sh" ? "/bin/sh" : "bash";
  if (posix) return [posix, "-c", code];
  return [windows ? "powershell.exe" : "pwsh", "-NoProfile", "-NonInteractive", "-Command", code];
}
