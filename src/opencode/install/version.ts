import { dirname } from "node:path";
import { locateOpenCode, type Version, versionIn } from "../client/locate.ts";
import type { Runtime } from "../../runtime/ports.ts";

const PATIENCE_MS = 20_000;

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
  return versionIn(await runtime.spawn({ ...command, stdin: "", timeout: PATIENCE_MS }));
}
