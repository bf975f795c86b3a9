import type { Loaded } from "../catalogue/mod.ts";
import { policyOf } from "../permissions/mod.ts";
import { changesSince, type Env } from "../runtime/mod.ts";
import type { Usage } from "../transcript/mod.ts";
import { sessionsRunning, shellEnv } from "./context/shell_env.ts";
import { type Fork, runFork } from "./context/skills.ts";
import { type Recipient, systemTexts } from "./context/system_prompt.ts";
import { answerHostPrompt, type HostPrompt, type PromptAnswer } from "./door/approval.ts";
import { isHidden, mayAttach } from "./door/files.ts";
import { hostPolicy } from "./door/judge.ts";
import { dialogClosed, dialogOpened } from "./events/notifications.ts";
import type { Host, ModelRef, ToolCall, ToolResult, ToolUse } from "./host.ts";
import { fallBack } from "./models/choose.ts";
import { afterBackgroundShell, afterTool, afterUnseenFailure, type ResultPlan } from "./moments/after_tool.ts";
import { beforeTool, type ToolPlan } from "./moments/before_tool.ts";
import * as lifecycle from "./moments/lifecycle.ts";
import type { CompactionPlan, CompactionTrigger } from "./moments/lifecycle.ts";
import { beforePrompt, type Prompt, type PromptPlan, statusText } from "./moments/prompt.ts";
import { afterText, beforeRequest, type ModelRequest, noteReply, type RequestPlan } from "./moments/request.ts";
import { afterApiError, afterInterrupt, afterTurn, beforeStop, mayContinue, type StopPlan } from "./moments/stop.ts";
import { refresh, watchSetup } from "./reload/reload.ts";
import { type ScreenServices, screenServices } from "./screen/services.ts";
import { withholds } from "./session/grants.ts";
import { openSession } from "./session/sessions.ts";
import { type BridgeState, reminder, rootOf, type Session, unawaited } from "./session/state.ts";
import { type HostTool, offerTools, type ToolOffer } from "./tools/offer.ts";
import type { ProvidedTool } from "./tools/provided.ts";

/** What a host may know of a session, at the time of asking. */
export interface SessionView {
  id: string;
  parentId?: string;
  /** The main conversation that it belongs to. */
  rootId: string;
  agent: string;
  /** The model of this turn, and the one to go back to after it. */
  model?: ModelRef;
  selected?: ModelRef;
  /** The assistant message being written. */
  replyId: string;
  /** Its latest turn. `interrupt` is aborted when that is cut short. */
  turn: { id: string; busy: boolean; halted: boolean; interrupt: AbortSignal };
}

/**
 * The bridge of one folder: the moments of a session, as methods that take its id. A host calls each at its time and
 * applies the plain value that comes back. When one that gives a plan rejects, the host refuses what it was about to do.
 */
export interface Bridge {
  /** The setup that is in force. */
  loaded(): Loaded;
  /** Whether a Read deny keeps an instruction file from every model. */
  hidesInstructions(file: string): boolean;
  /** Says what is known of a session, or nothing if the bridge has not seen it yet. */
  session(id: string): SessionView | undefined;
  /** Creates a session's state before its first moment. */
  open(id: string): Promise<SessionView>;

  /** A prompt has arrived, and is not stored yet. */
  beforePrompt(id: string, prompt: Prompt): Promise<PromptPlan>;
  /** Whether a file that OpenCode has attached to a prompt may stay there. If not, the user is told. */
  mayAttach(id: string, path: string): boolean;
  /** Runs a command's subagent, for a host that cannot. Gives the text for the next request. */
  runFork(id: string, fork: Fork): Promise<string>;

  /** The agent's loop is about to send a request. */
  beforeRequest(id: string, request: ModelRequest): Promise<RequestPlan>;
  /** What to add to a system prompt that already holds the instruction files `native`. */
  systemTexts(id: string, native: string[], recipient?: Recipient): string[];
  /** Which of these tools a request carries, and under which names. */
  offerTools(id: string, tools: HostTool[], recipient: Recipient): ToolOffer;
  /** Whether a tool, by Claude's name, is kept off the model's list. */
  withholds(id: string, tool: string): boolean;
  /** An assistant message has begun, or its token counts have become known. */
  noteReply(id: string, messageId: string, usage?: Usage): void;
  /** The model has finished a piece of text, which has this key in the host's history. */
  afterText(id: string, messageId: string, key: string, text: string): void;

  /** A tool is about to run. The calls of one reply must be announced in their order. */
  beforeTool(id: string, use: ToolUse): Promise<ToolPlan>;
  /** What the host's own rules make of a call. */
  hostPolicy(id: string, call: ToolCall): Promise<"allow" | "ask" | "deny">;
  /** OpenCode is about to ask the user about a running tool. The answer is a promise only when hooks must run. */
  beforeHostPrompt(id: string, prompt: HostPrompt): PromptAnswer | Promise<PromptAnswer>;
  /** One of OpenCode's own permission dialogs has opened. */
  dialogOpened(id: string, dialogId: string, tool: string): void;
  /** It has been answered. */
  dialogClosed(id: string, dialogId: string): void;
  /** The variables to add to a shell's. `owner` is its session, or its command where the host knows no more. */
  shellEnv(owner: { sessionId?: string } | { command: string }, base: Env): Promise<Record<string, string>>;
  /** Runs a tool that the bridge provides, and gives the text of its result. */
  runTool(id: string, tool: ProvidedTool, input: Record<string, unknown>): Promise<string>;
  /** A tool has run or failed. The calls after it wait until this or {@linkcode afterUnseenFailure} is called. */
  afterTool(id: string, useId: string, result: ToolResult): Promise<ResultPlan>;
  /** A tool has failed, and the host can add no text to that. The next request must wait for this. */
  afterUnseenFailure(id: string, useId: string, result: ToolResult): Promise<void>;
  /** A shell that ran in the background has ended, and the model is about to read its output. */
  afterBackgroundShell(id: string, use: ToolUse, output: string): Promise<ResultPlan>;

  /** The conversation is about to be compacted. */
  beforeCompaction(id: string, trigger: CompactionTrigger): Promise<CompactionPlan>;
  /** It has been compacted, into this summary or the last one in its history. The next request must wait for this. */
  afterCompaction(id: string, trigger: CompactionTrigger, summary?: string): Promise<void>;

  /** Whether {@linkcode beforeStop} might keep the turn going, which a host must sometimes know at once. */
  mayContinue(id: string): boolean;
  /** The agent has answered. `background` lists the work that still runs. */
  beforeStop(id: string, background?: unknown[]): Promise<StopPlan>;
  /** The turn has been cut short. */
  afterInterrupt(id: string): void;
  /** The provider has refused a request for good. Gives the model on which a subagent tries again, if there is one. */
  fallBack(id: string, status: number | undefined): Promise<ModelRef | undefined>;
  /** The provider's error has ended the turn. */
  afterApiError(id: string, status: number | undefined, message: string): void;
  /** The turn is over, however it ended. */
  afterTurn(id: string): void;
  /** The session has been deleted. */
  endSession(id: string): Promise<void>;

  /** Says how the setup fares here, for `/claude-bridge`. */
  status(id: string): Promise<string>;
  /** What a terminal UI may ask. */
  screen: ScreenServices;
  /** Reads the setup again, because the folder's registrations have changed. */
  reload(): Promise<void>;
  /** OpenCode exits or unloads the folder, for this `reason` of SessionEnd. */
  close(reason: string): Promise<void>;
}

function viewOf(session: Session): SessionView {
  const { id, parent, agent, model, selected, hooks, turn } = session;
  return {
    id,
    parentId: parent?.id,
    rootId: rootOf(session).id,
    agent,
    model,
    selected,
    replyId: hooks.reply.id,
    turn: { id: turn.id, busy: turn.busy, halted: turn.halted, interrupt: turn.abort.signal },
  };
}

function createState(host: Host): BridgeState {
  const { runtime, loaded, loadedAt } = host.folder;
  return {
    ...loaded,
    runtime,
    host,
    policy: policyOf(runtime, loaded.setup),
    sessions: new Map(),
    recentRuns: [],
    unawaited: new Set(),
    reloading: {
      first: loaded,
      judged: new Map(),
      hasChanged: changesSince(runtime, loadedAt),
      checking: Promise.resolve(),
      watchers: new Map(),
      untold: [],
      closed: false,
    },
  };
}

/** Creates the bridge of a host's folder, and starts to follow the setup's files. */
export function createBridge(host: Host): Bridge {
  const bridge = createState(host);
  const { sessions } = bridge;
  watchSetup(bridge);
  unawaited(bridge, Promise.resolve(bridge.runtime).then(lifecycle.removeOldFiles));

  type Moment<Args extends unknown[], Result> = (bridge: BridgeState, session: Session, ...args: Args) => Result;
  /** Wraps a moment to create a new session's state first. A known session is not awaited, which keeps calls in order. */
  const opening =
    <Args extends unknown[], Result>(moment: Moment<Args, Result>) =>
    async (id: string, ...args: Args): Promise<Awaited<Result>> =>
      await moment(bridge, sessions.get(id) ?? await openSession(bridge, id), ...args);
  /** Wraps a moment to give `otherwise` for an unknown session. */
  const ifKnown =
    <Args extends unknown[], Result>(moment: Moment<Args, Result>, otherwise: Result) =>
    (id: string, ...args: Args): Result => {
      const session = sessions.get(id);
      return session ? moment(bridge, session, ...args) : otherwise;
    };
  const done = Promise.resolve();

  return {
    loaded: () => ({ setup: bridge.setup, catalogue: bridge.catalogue }),
    hidesInstructions: (file) => isHidden(bridge, undefined, file),
    session: ifKnown<[], SessionView | undefined>((_, session) => viewOf(session), undefined),
    open: opening((_, session) => viewOf(session)),
    beforePrompt: opening(beforePrompt),
    mayAttach: ifKnown(mayAttach, false),
    runFork: opening(async (_, session, fork: Fork) => reminder(await runFork(bridge, session, fork))),
    beforeRequest: opening(beforeRequest),
    systemTexts: ifKnown(systemTexts, []),
    offerTools: ifKnown(offerTools, new Map()),
    withholds: ifKnown(withholds, false),
    noteReply: ifKnown((_, session, id: string, usage?: Usage) => noteReply(session, id, usage), undefined),
    afterText: ifKnown(afterText, undefined),
    beforeTool: opening(beforeTool),
    hostPolicy: opening(hostPolicy),
    beforeHostPrompt: ifKnown(answerHostPrompt, { kind: "leave" }),
    dialogOpened: ifKnown(dialogOpened, undefined),
    dialogClosed: ifKnown((_, session, dialogId: string) => dialogClosed(session, dialogId), undefined),
    async shellEnv(owner, base) {
      if ("command" in owner) return await shellEnv(bridge, sessionsRunning(bridge, owner.command), base);
      return await shellEnv(bridge, owner.sessionId ? [await openSession(bridge, owner.sessionId)] : [], base);
    },
    runTool: opening((_, session, tool: ProvidedTool, input) => tool.run(input, bridge, session)),
    afterTool: ifKnown(afterTool, Promise.resolve({ context: [] })),
    afterUnseenFailure: ifKnown(afterUnseenFailure, done),
    afterBackgroundShell: opening(afterBackgroundShell),
    beforeCompaction: opening(lifecycle.beforeCompaction),
    afterCompaction: ifKnown(lifecycle.afterCompaction, done),
    mayContinue: ifKnown(mayContinue, false),
    beforeStop: ifKnown(beforeStop, Promise.resolve({ kind: "stop" })),
    afterInterrupt: ifKnown(afterInterrupt, undefined),
    fallBack: ifKnown(fallBack, Promise.resolve(undefined)),
    afterApiError: ifKnown(afterApiError, undefined),
    afterTurn: ifKnown(afterTurn, undefined),
    endSession: ifKnown((_, session) => lifecycle.endSession(bridge, session, "other"), done),
    status: opening(statusText),
    screen: screenServices(bridge),
    reload: () => refresh(bridge, true),
    close: (reason) => lifecycle.closeBridge(bridge, reason),
  };
}
