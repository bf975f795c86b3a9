import { win32 } from "node:path";
import { findProgram, firstProgram, type Machine, variableName } from "./programs.ts";

/**
 * The bash of Git for Windows, in which Claude Code runs shell code there. A `bash` on the PATH will not do, since it is
 * usually the one that starts WSL.
 */
export function gitBash(machine: Machine): string | undefined {
  const variable = (name: string) => machine.env[variableName(machine, machine.env, name)];
  const chosen = variable("CLAUDE_CODE_GIT_BASH_PATH");
  const git = findProgram(machine, "git");
  // Git's program is in `cmd`, `bin` or `mingw64\bin` of its installation.
  const aroundGit = git ? [win32.join(git, "../.."), win32.join(git, "../../..")] : [];
  const installations = [...aroundGit, win32.join(variable("ProgramFiles") ?? "C:\\Program Files", "Git")];
  const found = installations.map((folder) => win32.join(folder, "bin", "bash.exe"));
  return firstProgram(machine, chosen ? [chosen, ...found] : found);
}

/** The program and arguments that run a line of shell code as Claude Code would on this system. */
export function shellCommand(machine: Machine, code: string, shell: "sh" | "bash" | "powershell"): string[] {
  const windows = machine.platform === "win32";
  const posix = shell === "powershell" ? undefined : windows ? gitBash(machine) : shell === "sh" ? "/bin/sh" : "bash";
  if (posix) return [posix, "-c", code];
  return [windows ? "powershell.exe" : "pwsh", "-NoProfile", "-NonInteractive", "-Command", code];
}
