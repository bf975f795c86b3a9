import { installedOpenCode } from "../opencode/install/mod.ts";
import { type OpenCodeProfile, PROFILES } from "../opencode/mod.ts";
import { type Invocation, UsageError } from "./context.ts";

/** The OpenCode that the flag names, or else the installed one. */
export async function judgedFor(
  { runtime, flags: { opencode } }: Invocation,
): Promise<{ profile: OpenCodeProfile; version: string } | undefined> {
  if (opencode === undefined) {
    const installed = await installedOpenCode(runtime);
    return installed.kind === "found" ? installed : undefined;
  }
  const profile = PROFILES.find(({ major }) => `${major}` === opencode);
  if (!profile) throw new UsageError(`--opencode takes 1 or 2, not "${opencode}".`);
  return { profile, version: `${profile.major}` };
}
