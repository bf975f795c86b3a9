import type { HookEvent } from "../claude/mod.ts";
import type { Hook } from "../setup/types.ts";
import { describeHook } from "./describe.ts";
import { EVENTS } from "../claude/mod.ts";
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

const OWN_FIELDS: Partial<Record<HookEvent, (json: Json, own: Json) => Partial<Verdict>>> = {
  PreToolUse: readPermission,
  PreSkillShellCommand: readPermission,
  PermissionRequest: readApproval,
  PostToolUse: (_, own) => ({ updatedOutput: own.updatedToolOutput ?? own.updatedMCPToolOutput }),
};

function readJson(json: Json, event: HookEvent): Verdict {
  const own = asObject(json.hookSpecificOutput) ?? {};
  const blocked = json.decision === "block" && EVENTS[event].blocks;
  return {
    block: blocked ? asText(json.reason) ?? asText(json.inject_prompt) ?? `Blocked by a ${event} hook.` : undefined,
    halt: json.continue === false ? asText(json.stopReason) ?? "" : undefined,
    context: [asText(own.additionalContext) ?? []].flat(),
    notices: [asText(json.systemMessage) ?? []].flat(),
    watchPaths: Array.isArray(own.watchPaths) ? own.watchPaths.flatMap((path) => asText(path) ?? []) : undefined,
    ...OWN_FIELDS[event]?.(json, own),
  };
}

/** Reads a handler's reply by Claude Code's rules for exit codes and output. */
export function readReply(hook: Hook, event: HookEvent, reply: HandlerOutput): Pick<HookRun, "verdict" | "failure"> {
  const { code, stdout, lingered } = reply;
  if (code === 0 && !stdout) return { verdict: silence() };
  const { blocks, plainContext } = EVENTS[event];
  const stderr = reply.stderr.trim();
  const output = parseOutput(stdout, event);
  const verdict = typeof output === "object" ? readJson(output, event) : silence();

  if (output === undefined && code === 0 && plainContext) {
    verdict.context = [asText(stdout.replace(ASYNC_LINE, "").trim()) ?? []].flat();
  }
  if (lingered && typeof output === "object" && verdict.context.length > 0) {
    verdict.context = [];
    if (event === "PreToolUse") verdict.block ??= `A child of the hook [${describeHook(hook)}] held its output open.`;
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
    : code !== 0 && `it exited with code ${code}${stderr && `: ${stderr.split("\n").at(-1)!.slice(0, 300)}`}`;
  if (!failure) return { verdict };
  const message = `${event} hook [${describeHook(hook)}] failed: ${failure}`;
  if (hook.blockOnFailure && (blocks || event === "PermissionRequest")) verdict.block ??= message;
  else if (verdict.block === undefined) verdict.notices.push(blocks ? `${message} (it blocked nothing)` : message);
  return { verdict, failure };
}
