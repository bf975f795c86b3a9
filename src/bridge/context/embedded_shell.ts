import { dirname } from "node:path";
import { isFailure } from "../../permissions/mod.ts";
import { shellCommand } from "../../runtime/shell.ts";
import type { Skill } from "../../setup/types.ts";
import { callFields, fire, subjectOf } from "../guards/fire.ts";
import { grantsOf } from "../guards/grants.ts";
import type { ToolCall } from "../host.ts";
import { shellEnv } from "../shell_env.ts";
import type { Bridge, Session } from "../state.ts";

const SHELL_TIMEOUT_MS = 120_000;
const LONGEST_OUTPUT = 30_000;

/** The `command_source` of a payload. */
export const sourceOf = ({ scope }: Skill): string =>
  ({ managed: "policySettings", user: "userSettings", plugin: "plugin" } as Record<string, string>)[scope] ??
    "projectSettings";

/** What a loaded skill makes readable. An untrusted skill's folder may be a link to anywhere. */
export function foldersOf({ trusted, plugin, kind, file }: Skill): string[] {
  return !trusted ? [] : plugin ? [plugin.root] : kind === "skill" ? [dirname(file)] : [];
}

/** Why an embedded command may not run. Nobody can be asked, so whatever would need a prompt is refused. */
async function shellRefusal(
  bridge: Bridge,
  session: Session,
  skill: Skill,
  call: ToolCall,
  by: string,
): Promise<string | undefined> {
  if (!skill.trusted) return "this folder is not trusted. Run `claude-bridge trust` here.";
  const fields = {
    ...callFields(bridge, call),
    tool_use_id: crypto.randomUUID(),
    command_name: skill.name,
    command_source: sourceOf(skill),
    invoked_by: by,
  };
  const verdict = await fire(bridge, session, "PreSkillShellCommand", fields, subjectOf(bridge, call));
  if (verdict.block !== undefined || verdict.permission === "ask") return verdict.block ?? "a hook did not allow it.";

  const { allow = [], deny = [], readable = [], mode } = grantsOf(bridge, session);
  const grants = {
    allow: [...allow, ...skill.allowedTools],
    deny: [...deny, ...skill.disallowedTools],
    readable: [...readable, ...foldersOf(skill)],
    mode,
  };
  const { effect, reason } = bridge.policy.decide(call, grants);
  if (effect === "deny" || effect === "ask") return reason;
  const policy = await bridge.host.policy(session.id, call);
  if (policy === "deny") return "OpenCode's own permissions deny it.";
  if (policy === "ask" && effect === "none" && !bridge.policy.isReadOnly(String(call.input.command), grants)) {
    return "it would need approval. Add it to `allowed-tools`, or to the allow rules.";
  }
}

/** Runs a command that is embedded in a skill, and gives its output. Rejects when it is refused or fails. */
export async function runEmbedded(
  bridge: Bridge,
  session: Session,
  skill: Skill,
  command: string,
  by: string,
): Promise<string> {
  const { runtime, setup } = bridge;
  if (setup.settings.disableSkillShellExecution) return "[shell command not run: disableSkillShellExecution is set]";
  const refusal = await shellRefusal(bridge, session, skill, { tool: "Bash", input: { command }, aliases: [] }, by);
  if (refusal !== undefined) throw new Error(`/${skill.name} did not run \`${command}\`: ${refusal}`);

  const shell = skill.shell ?? "bash";
  const { ending, code, stdout, stderr } = await runtime.spawn({
    argv: shellCommand(runtime, shell === "bash" ? `exec 2>&1\n${command}` : command, shell),
    cwd: setup.places.project,
    env: { ...runtime.env, CLAUDECODE: "1", ...await shellEnv(bridge, session, runtime.env) },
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
  throw new Error(`/${skill.name} stopped because \`${command}\` ${fate}.\n${shown}`.trim());
}
