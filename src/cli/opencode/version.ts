import { dirname } from "node:path";
import { locateOpenCode } from "../../companion/opencode/locate.ts";
import type { Runtime } from "../../runtime/ports.ts";

const PATIENCE_MS = 20_000;

/** An OpenCode's version. */
export interface Version {
  major: 1 | 2;
  text: string;
}

/** Asks the installed OpenCode for its version. Gives `undefined` when there is none that answers. */
export async function installedVersion(runtime: Runtime): Promise<Version | undefined> {
  let program: string;
  try {
    program = locateOpenCode(runtime);
  } catch {
    return undefined;
  }
  // Away from the project, of which it must load nothing.
  const command = { argv: [program, "--version"], cwd: dirname(program), env: runtime.env };
  const { code, stdout } = await runtime.spawn({ ...command, stdin: "", timeout: PATIENCE_MS });
  const text = code === 0 && stdout.match(/\d+\.\d+\.\d+\S*/)?.[0];
  return text ? { major: parseInt(text) >= 2 ? 2 : 1, text } : undefined;
}
