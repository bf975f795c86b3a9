import { dirname } from "node:path";
import { isFailure } from "../../permissions/mod.ts";
import { shellCommand } from "../../runtime/mod.ts";
import type { Scope, Skill } from "../../setup/mod.ts";
import { type FinalRuling, judgeUnasked, refused } from "../door/judge.ts";
import type { ToolCall } from "../host.ts";
import { grantsOf } from "../session/grants.ts";
import type { BridgeState, Session } from "../session/state.ts";
import { shellEnv } from "./shell_env.ts";

const SHELL_TIMEOUT_MS = 120_000;
const LONGEST_OUTPUT = 30_000;
const SOURCES: Partial<Record<Scope, string>> = { managed: "policySettings", user: "userSettings", plugin: "plugin" };

/** Who has invoked a skill. */
export type Invoker = "user" | "model";

/** The `command_source` of a payload. */
export const commandSourceOf = ({ scope }: Skill): string => SOURCES[scope] ?? "projectSettings";

/** What a loaded skill makes readable. An untrusted skill's folder may be a link to anywhere. */
export function readableFoldersOf({ trusted, plugin, kind, file }: Skill): string[] {
  return !trusted ? [] : plugin ? [plugin.root] : kind === "skill" ? [dirname(file)] : [];
}

/** Judges an embedded command under the grants that its skill is about to bring. */
async function judgeEmbedded(
  bridge: BridgeState,
  session: Session,
  skill: Skill,
  call: ToolCall,
  by: Invoker,
): Promise<FinalRuling> {
  if (!skill.trusted) return refused("this folder is not trusted. Run `claude-bridge trust` here.");
  const { allow = [], deny = [], readable = [], mode } = grantsOf(bridge, session);
  const grants = {
    allow: [...allow, ...skill.allowedTools],
    deny: [...deny, ...skill.disallowedTools],
    readable: [...readable, ...readableFoldersOf(skill)],
    mode,
  };
  const fields = {
    tool_use_id: crypto.randomUUID(),
    command_name: skill.name,
    command_source: commandSourceOf(skill),
    invoked_by: by,
  };
  const hearing = { event: "PreSkillShellCommand", fields, grants, rewritable: true, context: [] as string[] } as const;
  return await judgeUnasked(bridge, session, call, hearing);
}

/** Runs a command that is embedded in a skill, and gives its output. Rejects when it is refused or fails. */
export async function runEmbedded(
  bridge: BridgeState,
  session: Session,
  skill: Skill,
  written: string,
  by: Invoker,
): Promise<string> {
  const { runtime, setup } = bridge;
  if (setup.settings.disableSkillShellExecution) return "[shell command not run: disableSkillShellExecution is set]";
  const shell = skill.shell ?? "bash";
  const isPosix = shellCommand(runtime, "", shell).includes("-c");
  const call: ToolCall = { tool: "Bash", input: { command: written }, aliases: [], shell: isPosix ? "posix" : "other" };
  const ruling = await judgeEmbedded(bridge, session, skill, call, by);
  if (ruling.kind === "refused") throw new Error(`/${skill.name} did not run \`${written}\`: ${ruling.reason}`);

  const command = String(call.input.command ?? "");
  const { ending, code, stdout, stderr } = await runtime.spawn({
    argv: shellCommand(runtime, isPosix ? `exec 2>&1\n${command}` : command, shell),
    cwd: setup.places.project,
    env: { ...runtime.env, ...await shellEnv(bridge, [session], runtime.env) },
    stdin: "",
    timeout: SHELL_TIMEOUT_MS,
    signal: session.turn.abort.signal,
  });
  const output = `${stdout}${stderr}`.trim();
  const shown = output.length > LONGEST_OUTPUT
    ? `${output.slice(0, LONGEST_OUTPUT).toWellFormed()}\n[output cut]`
    : output;
  if (code !== null && (code === 0 || !isFailure(command, code))) return shown;
  const fate = code === null ? `did not finish (${ending})` : `exited with code ${code}`;
  throw new Error(`/${skill.name} stopped because \`${written}\` ${fate}.\n${shown}`.trim());
}
