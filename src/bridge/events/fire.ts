import { claudeAgentName } from "../../catalogue/mod.ts";
import { effortOf, EVENTS, type HookEvent, serverOf } from "../../claude/mod.ts";
import {
  describeHook,
  foldVerdicts,
  type HookContext,
  type HookRun,
  type MatchTarget,
  type ModelQuestion,
  type Payload,
  runHooks,
  selectHooks,
  silence,
  summarizeRun,
  type Verdict,
} from "../../hooks/mod.ts";
import type { Hook } from "../../setup/mod.ts";
import type { Entry } from "../../transcript/mod.ts";
import type { ToolCall } from "../host.ts";
import { resolveModel } from "../models/choose.ts";
import { chosenMode } from "../session/grants.ts";
import { delegate } from "../session/sessions.ts";
import { type BridgeState, lineage, reminder, rootOf, type Session, unawaited } from "../session/state.ts";
import { showingStatus } from "./news.ts";

const RECENT_RUNS = 20;
/** Characters of the conversation's end that a model sees when it judges a stop. */
const CONVERSATION_LIMIT = 100_000;
const SPEAKERS = { prompt: "User", text: "Assistant", result: "Tool result", summary: "Summary" };

/** The hooks that an event would run in a session. Finding none costs no I/O. */
export function hooksFor(bridge: BridgeState, session: Session, event: HookEvent, target: MatchTarget = {}): Hook[] {
  const active = bridge.setup.hooks.concat(
    bridge.catalogue.agents.get(session.agent)?.hooks ?? [],
    ...lineage(session).map(({ skills }) => [...skills.hooks]),
  );
  const hooks = selectHooks(active, event, target);
  if (hooks.length === 0) return hooks;
  if ((session.forHook || bridge.runtime.env.CLAUDE_BRIDGE_COMPANION) && !EVENTS[event].tool) return [];
  // A hook's own agent must not set off further ones.
  return session.forHook ? hooks.filter(({ handler }) => handler.type !== "agent") : hooks;
}

function targetOf({ policy }: BridgeState, call: ToolCall): MatchTarget {
  return { name: call.tool, aliases: call.aliases, satisfies: (rule) => policy.matches(rule, call) };
}

/** The hooks that an event would run for a tool call. */
export function hooksOnCall(bridge: BridgeState, session: Session, event: HookEvent, call: ToolCall): Hook[] {
  return hooksFor(bridge, session, event, targetOf(bridge, call));
}

function spoken(entry: Entry): string {
  if (entry.type === "call") return `Tool call ${entry.name}: ${JSON.stringify(entry.input)}`;
  return `${SPEAKERS[entry.type]}: ${entry.text}`;
}

async function askModel(bridge: BridgeState, session: Session, question: ModelQuestion): Promise<string> {
  const history = question.conversation ? await bridge.host.history(session.id) : undefined;
  const conversation = history?.map(spoken).join("\n\n").slice(-CONVERSATION_LIMIT).toWellFormed();
  return delegate(bridge, session, {
    agent: question.tools ? "explore" : undefined,
    title: "Hook",
    prompt: conversation ? `<conversation>\n${conversation}\n</conversation>\n\n${question.prompt}` : question.prompt,
    model: await resolveModel(bridge, session, { model: question.model }),
    signal: question.signal,
    forHook: true,
  });
}

function record(bridge: BridgeState, run: HookRun): void {
  // Only the shape of the verdict is kept, because its texts may be large.
  const { block, permission, halt, context } = run.verdict;
  const verdict = { ...silence(), block: block?.slice(0, 0), permission, halt, context: context.map(() => "") };
  if (bridge.recentRuns.push({ ...run, verdict }) > RECENT_RUNS) bridge.recentRuns.shift();
  if (!run.failure) return;
  bridge.runtime.log("warn", `${run.hook.event} hook [${describeHook(run.hook)}]: ${summarizeRun(run)}`);
}

/** Takes in what a hook says after it has gone to the background. */
function hearLater(bridge: BridgeState, session: Session, run: HookRun, wake: string | undefined): void {
  const { host } = bridge;
  host.observe?.({ kind: "background hook", run });
  const target = lineage(session).find(({ turn }) => turn.busy) ?? rootOf(session);
  if (target.life.abort.signal.aborted) return;
  record(bridge, run);
  target.inbox.context.push(...run.verdict.context.map(reminder));
  if (wake === undefined) run.verdict.notices.forEach((text) => host.notify(rootOf(session).id, text));
  else if (target.turn.busy) target.inbox.wakes.push(wake);
  else unawaited(bridge, host.wake(target.id, reminder(wake)));
}

function hookContext(bridge: BridgeState, session: Session, event: HookEvent): HookContext {
  const { runtime, setup, host } = bridge;
  const { outlives } = EVENTS[event];
  return {
    runtime,
    setup,
    folder: session.hooks.folder,
    signal: outlives || !session.turn.busy ? undefined : session.turn.abort.signal,
    backgroundSignal: outlives === "session" ? undefined : rootOf(session).life.abort.signal,
    ...showingStatus(bridge, session),
    onEnvFile: (file) => session.hooks.envFiles.push(file),
    askModel: (question) => askModel(bridge, session, question),
    callTool: (tool, input, signal) => host.callTool(session.id, { tool, input }, signal),
    onLater: (run, wake) => hearLater(bridge, session, run, wake),
  };
}

async function updateTranscripts({ host, runtime }: BridgeState, session: Session, event: HookEvent): Promise<void> {
  for (const { id, hooks: { transcript } } of new Set([rootOf(session), session])) {
    if (!EVENTS[event].betweenSteps) transcript.invalidate();
    try {
      await transcript.update(() => host.history(id).catch(() => []));
    } catch (error) {
      // A guard is worth more than its transcript.
      runtime.log("warn", `Could not write ${transcript.path}: ${(error as Error).message}`);
    }
  }
}

function commonFields(bridge: BridgeState, session: Session): Record<string, unknown> {
  const level = effortOf(session.model?.variant);
  const root = rootOf(session);
  return {
    session_id: root.id,
    transcript_path: root.hooks.transcript.path,
    cwd: bridge.setup.places.project,
    prompt_id: root.life.started ? root.turn.id : undefined,
    permission_mode: root.agent === "plan" ? "plan" : chosenMode(bridge, session) ?? "default",
    model: session.model?.id,
    ...level && { effort: { level } },
    ...session.parent && { agent_id: session.id, agent_type: claudeAgentName(bridge.catalogue, session.agent) },
  };
}

/**
 * Fires an event in a session, shows the hooks' notices, and notes a request to end the turn.
 *
 * @param fields The event's own payload fields.
 * @param target What `if` and matchers are tried on, when the event's matcher field does not say it all.
 */
export async function fire(
  bridge: BridgeState,
  session: Session,
  event: HookEvent,
  fields: Record<string, unknown> = {},
  target: MatchTarget = { name: fields[EVENTS[event].matchOn ?? ""] as string | undefined },
): Promise<Verdict> {
  const hooks = hooksFor(bridge, session, event, target);
  if (hooks.length === 0) return silence();
  const { turn } = session;
  await updateTranscripts(bridge, session, event);

  const payload: Payload = { ...commonFields(bridge, session), hook_event_name: event, ...fields };
  const runs = await runHooks(hooks, payload, hookContext(bridge, session, event));
  bridge.host.observe?.({ kind: "hooks", event, runs });
  for (const run of runs) {
    record(bridge, run);
    const isSpent = run.hook.once && !run.failure && run.verdict.block === undefined;
    if (isSpent) lineage(session).forEach(({ skills }) => skills.hooks.delete(run.hook));
  }
  const verdict = foldVerdicts(runs.map((run) => run.verdict));

  const halts = verdict.halt !== undefined && (EVENTS[event].blocks || EVENTS[event].tool);
  if (halts) turn.halted = true;
  const notices = halts ? [...verdict.notices, verdict.halt || `A ${event} hook ended the turn.`] : verdict.notices;
  if (notices.length > 0 && !(turn.busy && turn.abort.signal.aborted)) {
    bridge.host.notify(rootOf(session).id, notices.join("\n"));
  }
  return verdict;
}

/** Fires an event that is about a tool call. */
export function fireOnCall(
  bridge: BridgeState,
  session: Session,
  event: HookEvent,
  call: ToolCall,
  fields: Record<string, unknown>,
): Promise<Verdict> {
  const { tool, input, cwd } = call;
  const name = serverOf(tool);
  const server = name && { mcp_server: { name, source: bridge.catalogue.servers.get(name)?.scope ?? "opencode" } };
  const own = { ...cwd && { cwd }, tool_name: tool, tool_input: input, ...server, ...fields };
  return fire(bridge, session, event, own, targetOf(bridge, call));
}
