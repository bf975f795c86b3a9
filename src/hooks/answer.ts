import { type EventRow, EVENTS, type HookEvent } from "../claude/mod.ts";
import type { Hook } from "../setup/mod.ts";
import { describeHook } from "./describe.ts";
import type { HandlerOutput, HookRun, Verdict } from "./types.ts";
import { silence } from "./verdict.ts";

type Json = Record<string, unknown>;

const asObject = (value: unknown) =>
  typeof value === "object" && value !== null && !Array.isArray(value) ? value as Json : undefined;
const asText = (value: unknown) => typeof value === "string" && value.trim() ? value : undefined;
const isOneOf = (value: unknown, ...choices: string[]) => value == null || choices.includes(value as string);

/** The hook's JSON output, nothing for plain text, or what is wrong with it. */
function parseOutput(stdout: string, event: HookEvent): Json | string | undefined {
  // `{"async": true}` on a line of its own announces the real answer.
  const text = stdout.replace(ASYNC_LINE, "").trim();
  if (!text.startsWith("{") || !text.endsWith("}")) return undefined;
  let json: Json;
  try {
    json = JSON.parse(text);
  } catch {
    return "its output is not valid JSON";
  }
  const own = asObject(json.hookSpecificOutput);
  if (own && own.hookEventName !== event) return `its hookSpecificOutput.hookEventName is not "${event}"`;
  if (!isOneOf(own?.permissionDecision, "allow", "deny", "ask", "defer")) return "its permissionDecision is unknown";
  if (!isOneOf(json.decision, "approve", "block")) return "its decision is unknown";
  return json;
}

/** The first line of a hook that sends itself to the background. */
export const ASYNC_LINE = /^\s*\{\s*"async"\s*:\s*true\b[^\n]*/;

function readPermission(json: Json, own: Json): Partial<Verdict> {
  const decision = own.permissionDecision ?? (json.decision === "approve" ? "allow" : undefined);
  const reason = asText(own.permissionDecisionReason) ?? asText(json.reason);
  const updatedInput = asObject(own.updatedInput);
  if (decision === "deny") return { block: reason ?? "A hook denied this call." };
  if (decision === "allow") return { permission: "allow", updatedInput };
  // No host can pause a run, so `defer` asks.
  return decision ? { permission: "ask", question: reason, updatedInput } : { updatedInput };
}

function readApproval(_json: Json, own: Json): Partial<Verdict> {
  const { behavior, message, interrupt, updatedInput, updatedPermissions } = asObject(own.decision) ?? {};
  if (behavior === "deny") {
    return { block: asText(message) ?? "A hook denied this call.", ...interrupt === true && { halt: "" } };
  }
  if (behavior !== "allow") return {};
  return {
    permission: "allow",
    updatedInput: asObject(updatedInput),
    updatedPermissions: Array.isArray(updatedPermissions) ? updatedPermissions : undefined,
  };
}

const OWN_FIELDS: Record<NonNullable<EventRow["answer"]>, (json: Json, own: Json) => Partial<Verdict>> = {
  permission: readPermission,
  approval: readApproval,
  output: (_, own) => ({ updatedOutput: own.updatedToolOutput ?? own.updatedMCPToolOutput }),
};

function readJson(json: Json, event: HookEvent): Verdict {
  const own = asObject(json.hookSpecificOutput) ?? {};
  const { blocks, answer } = EVENTS[event];
  const blocked = json.decision === "block" && blocks;
  return {
    block: blocked ? asText(json.reason) ?? asText(json.inject_prompt) ?? `Blocked by a ${event} hook.` : undefined,
    halt: json.continue === false ? asText(json.stopReason) ?? "" : undefined,
    context: [asText(own.additionalContext) ?? []].flat(),
    notices: [asText(json.systemMessage) ?? []].flat(),
    watchPaths: Array.isArray(own.watchPaths) ? own.watchPaths.flatMap((path) => asText(path) ?? []) : undefined,
    ...answer && OWN_FIELDS[answer](json, own),
  };
}

type Reading = Pick<HookRun, "verdict" | "failure">;

const lastLine = (text: string) => text.trim().split("\n").at(-1)!.slice(0, 300);
const failed = (hook: Hook, event: HookEvent, failure: string) =>
  `${event} hook [${describeHook(hook)}] failed: ${failure}`;

/**
 * The verdict when a hook's answer is lost through no fault of the hook. It may have been a no, or a masked output.
 *
 * @param refuses Whether the action is refused.
 */
function lostAnswer(hook: Hook, event: HookEvent, failure: string, refuses: boolean | undefined): Reading {
  const message = failed(hook, event, failure);
  const verdict = { ...silence(), notices: [message] };
  if (EVENTS[event].answer === "output") {
    return { failure, verdict: { ...verdict, withheld: `The tool ran, but its output is withheld. ${message}` } };
  }
  return { failure, verdict: refuses ? { ...verdict, block: message } : verdict };
}

/** Reads what a handler gave back, by Claude Code's rules for exit codes and output. */
export function readAnswer(hook: Hook, event: HookEvent, given: HandlerOutput): Reading {
  const { code, stdout, lingered, truncated, starved } = given;
  if (code === 0 && !stdout && !starved) return { verdict: silence() };
  const { blocks, gate, guard, plainContext } = EVENTS[event];
  if (starved) {
    const failure = `the system is out of processes, files or memory (${lastLine(given.stderr)})`;
    return lostAnswer(hook, event, failure, gate || blocks && hook.blockOnFailure);
  }
  if (truncated && /^\s*(\{|$)/.test(stdout)) {
    return lostAnswer(hook, event, "its answer is over the limit of 8 MB", gate || blocks);
  }

  const stderr = given.stderr.trim();
  const output = parseOutput(stdout, event);
  const verdict = typeof output === "object" ? readJson(output, event) : silence();
  if (output === undefined && code === 0 && plainContext) {
    verdict.context = [asText(stdout.replace(ASYNC_LINE, "").trim()) ?? []].flat();
  }
  // A process that the hook left behind may have written this context, so Claude Code distrusts it.
  if (lingered && typeof output === "object" && verdict.context.length > 0) {
    verdict.context = [];
    if (guard && blocks) verdict.block ??= `A child of the hook [${describeHook(hook)}] held its output open.`;
  }
  if (code === 2) {
    const message = `${event} hook [${describeHook(hook)}]: ${stderr || "No stderr output"}`;
    if (blocks) verdict.block ??= message;
    else verdict.notices.push(message);
    return { verdict };
  }

  const failure = code === undefined
    ? stderr
    : typeof output === "string"
    ? output
    : code !== 0 && `it exited with code ${code}${stderr && `: ${lastLine(stderr)}`}`;
  if (!failure) return { verdict };
  const message = failed(hook, event, failure);
  if (hook.blockOnFailure && (blocks || gate)) verdict.block ??= message;
  else if (verdict.block === undefined) verdict.notices.push(blocks ? `${message} (it blocked nothing)` : message);
  return { verdict, failure };
}
