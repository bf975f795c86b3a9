import { dirname } from "node:path";
import { isFailure } from "../permissions/mod.ts";
import { expandSkill } from "../prompts/mod.ts";
import { shellCommand } from "../runtime/shell.ts";
import type { Skill } from "../setup/types.ts";
import { hostAgentName } from "./catalogue.ts";
import { callFields, fire, subjectOf } from "./fire.ts";
import { grantsOf } from "./grants.ts";
import type { ModelRef, ToolCall } from "./host.ts";
import { resolveModel } from "./models.ts";
import { shellEnv } from "./shell_env.ts";
import { type Bridge, rootOf, type Session } from "./state.ts";
import { readSmallText } from "./tool_response.ts";

const SHELL_TIMEOUT_MS = 120_000;
const LARGEST_ATTACHMENT = 256 * 1024;
const LONGEST_OUTPUT = 30_000;

/** A skill's text as the task of a subagent. */
export interface Fork {
  /** OpenCode's name of the agent. */
  agent: string;
  title: string;
  prompt: string;
  model?: ModelRef;
}

/** The `command_source` of a payload. */
export const sourceOf = ({ scope }: Skill): string =>
  ({ managed: "policySettings", user: "userSettings", plugin: "plugin" } as Record<string, string>)[scope] ??
    "projectSettings";

/** What a loaded skill makes readable. An untrusted skill's folder may be a link to anywhere. */
function foldersOf({ trusted, plugin, kind, file }: Skill): string[] {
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

async function runEmbedded(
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
  throw new Error(
    `/${skill.name} stopped because \`${command}\` ${
      code === null ? `did not finish (${ending})` : `exited with code ${code}`
    }.\n${shown}`.trim(),
  );
}

async function attachment(bridge: Bridge, session: Session, skill: Skill, path: string): Promise<string | undefined> {
  const { policy, runtime } = bridge;
  if (!skill.trusted && !policy.isWorkingPath(path)) return undefined;
  const call = { tool: "Read", input: { file_path: path } };
  const { effect, byMode } = policy.decide(call, grantsOf(bridge, session));
  if ((effect === "deny" || effect === "ask") && !byMode) return undefined;
  const text = readSmallText(runtime.fs, path, LARGEST_ATTACHMENT);
  return text === undefined || await bridge.host.policy(session.id, call) === "deny" ? undefined : text;
}

/** Expands a skill, and then puts its grants and hooks in force. Rejects with the message for the user. */
export async function loadSkill(
  bridge: Bridge,
  session: Session,
  skill: Skill,
  args: string,
  by: "user" | "model",
): Promise<string> {
  const { project, home } = bridge.setup.places;
  if (skill.plugin && skill.body.includes("CLAUDE_PLUGIN_DATA")) bridge.runtime.fs.makeFolder(skill.plugin.data);
  const text = await expandSkill(skill, {
    args,
    sessionId: rootOf(session).id,
    project,
    home,
    shell: (command) => runEmbedded(bridge, session, skill, command, by),
    attach: (path) => attachment(bridge, session, skill, path),
  });
  session.turn.allow.push(...skill.allowedTools);
  session.turn.deny.push(...skill.disallowedTools);
  for (const hook of skill.hooks) session.skillHooks.add(hook);
  session.readable = [...new Set([...session.readable, ...foldersOf(skill)])];
  return text;
}

/** The subagent's task, for a skill that runs in one. */
export async function forkOf(
  bridge: Bridge,
  session: Session,
  skill: Skill,
  prompt: string,
): Promise<Fork | undefined> {
  const { catalogue } = bridge;
  const named = skill.agent ?? "general-purpose";
  const inPlugin = `${skill.plugin?.name}:${named}`;
  const agent = catalogue.agents.has(inPlugin) ? inPlugin : hostAgentName(catalogue, named);
  const definition = catalogue.agents.get(agent);
  // As in OpenCode's own commands, naming a subagent is enough.
  const isSubagent = definition
    ? (definition.mode ?? "subagent") === "subagent"
    : agent === "general" || agent === "explore";
  if (!skill.fork && !(skill.kind === "command" && skill.agent && isSubagent)) return undefined;
  session.turn.forked = true;
  return { agent, title: skill.name, prompt, model: await resolveModel(bridge, skill.model, session.model) };
}

/** Runs a forked skill, and gives the subagent's answer. */
export async function runFork({ host }: Bridge, session: Session, fork: Fork): Promise<string> {
  const answer = await host.delegate(session.id, { ...fork, signal: session.turn.abort.signal });
  return `The skill ${fork.title} ran in a subagent, which answered:\n\n${answer}`;
}

/** What the Skill tool answers. */
export async function loadForModel(bridge: Bridge, session: Session, skill: Skill, args: string): Promise<string> {
  const text = await loadSkill(bridge, session, skill, args, "model");
  const fork = session.parent ? undefined : await forkOf(bridge, session, skill, text);
  return fork ? runFork(bridge, session, fork) : text;
}
