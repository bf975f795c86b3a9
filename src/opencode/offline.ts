import {
  type Answer,
  type Bridge,
  createBridge,
  type Host,
  type Question,
  type Step,
  type ToolCall,
} from "../bridge/mod.ts";
import type { Folder } from "../catalogue/mod.ts";
import { serverOf, TOOLS } from "../claude/mod.ts";
import { idsOfTool, OPENCODE_1, type OpenCodeProfile } from "./profile.ts";
import { checksFor, coversCall, defaultRules, type Effect, type HostRule, strictestUnder } from "./tools/rules.ts";

const SESSION = "standalone";

/** What becomes of a call. */
export interface OfflineVerdict {
  effect: Effect;
  reason: string;
}

/** A file as a model may get it. */
export type OfflineRead = { kind: "text"; text: string } | { kind: "refused"; reason: string };

/** The real bridge on a host that has no model and no user, for whatever must decide as a session would. */
export interface Offline {
  /** Takes a call through hooks, rules and OpenCode's own policy, and does not run it. */
  judge(call: Omit<ToolCall, "aliases">, fields?: Record<string, unknown>): Promise<OfflineVerdict>;
  /**
   * Takes a file through the door as a Read, and then through the PostToolUse hooks, which may mask it.
   *
   * @param read Gives a file's text. It is called only if the file may be read, with the path that hooks have left.
   */
  readFile(path: string, read: (path: string) => string): Promise<OfflineRead>;
  /** Ends the hooks that still run, and stops following the setup's files. */
  close(): Promise<void>;
}

/** How to judge. */
export interface OfflineOptions {
  /** The OpenCode to stand in for. */
  profile?: OpenCodeProfile;
  /** Hears each step of a decision. */
  observe?(step: Step): void;
}

function offlineHost(
  folder: Folder,
  own: HostRule[],
  answer: (question: Question) => Answer,
  { profile = OPENCODE_1, observe }: OfflineOptions,
): Host {
  // Only the defaults that both versions share.
  const rules = [...defaultRules({ ...profile, asksOutsideProject: false }), ...own];
  const lacking = (what: string) => () => Promise.reject(new Error(`${what} needs a running OpenCode`));
  return {
    folder,
    profile,
    observe,
    outputFolders: [],
    unfit: () => Promise.resolve(undefined),
    register: (loaded) => Promise.resolve(void (folder.loaded = loaded)),
    describe: () => Promise.resolve({}),
    forget() {},
    history: () => Promise.resolve([]),
    notify() {},
    ask: (_, question) => Promise.resolve(answer(question)),
    policy: (_, reach) => strictestUnder(rules, checksFor(profile, folder.loaded, reach)),
    hasOwnRule: (_, reach) => Promise.resolve(coversCall(own, checksFor(profile, folder.loaded, reach), reach)),
    models: () => Promise.resolve([]),
    delegate: lacking("a hook that asks a model"),
    callTool: lacking("an mcp_tool hook"),
    wake: () => Promise.resolve(),
  };
}

/**
 * Opens a folder's bridge without OpenCode.
 *
 * @param own OpenCode's own permission rules.
 */
export function openOffline(folder: Folder, own: HostRule[], options: OfflineOptions = {}): Offline {
  const asked: Question[] = [];
  const attachments = new Set<string>();
  function answer(question: Question): Answer {
    // Naming a file is all the approval that a mode asks for.
    if (question.byMode && attachments.has(question.useId)) return { kind: "approved" };
    asked.push(question);
    return { kind: "unanswered", reason: "Nobody can approve it here." };
  }
  const bridge: Bridge = createBridge(offlineHost(folder, own, answer, options));
  let uses = 0;

  /** The verdict on a call. An allowed one is left running, under the id that comes with it. */
  async function begin(
    purpose: "call" | "attachment",
    given: Omit<ToolCall, "aliases">,
    fields?: Record<string, unknown>,
  ): Promise<OfflineVerdict & { id: string; input?: ToolCall["input"] }> {
    const id = `${purpose}_${++uses}`;
    if (purpose === "attachment") attachments.add(id);
    const isForeign = !TOOLS.has(given.tool) && !serverOf(given.tool);
    const call: ToolCall = { ...given, aliases: idsOfTool(given.tool), ...isForeign && { foreign: true } };
    await bridge.beforeRequest(SESSION, { agent: "build", needless: false });
    const plan = await bridge.beforeTool(SESSION, { id, calls: [call], rewritable: true, inScript: true, fields });
    const question = asked.find(({ useId }) => useId === id);
    if (question) return { id, effect: "ask", reason: question.reason };
    if (plan.kind === "refuse") return { id, effect: "deny", reason: plan.reason };

    // From here on, OpenCode would apply its own rules.
    const effect = await bridge.hostPolicy(SESSION, { ...call, input: plan.input });
    if (effect === "deny") return { id, effect, reason: "OpenCode's own permissions deny this call." };
    if (plan.allowedBecause) return { id, effect: "allow", reason: plan.allowedBecause, input: plan.input };
    const reason = effect === "ask"
      ? "No rule or hook decides, and OpenCode's own permissions ask."
      : "No rule or hook decides, so OpenCode runs it. OpenCode 1 asks first if it leaves the project.";
    return { id, effect, reason, input: plan.input };
  }

  return {
    judge: (call, fields) => begin("call", call, fields),
    async readFile(path, read) {
      const call = { tool: "Read", input: { file_path: path } };
      const { id, effect, reason, input } = await begin("attachment", call);
      if (effect !== "allow") return { kind: "refused", reason };
      const text = read(String(input?.file_path));
      const { replacement } = await bridge.afterTool(SESSION, id, { status: "completed", text });
      return { kind: "text", text: replacement?.text ?? text };
    },
    close: () => bridge.close("other"),
  };
}
