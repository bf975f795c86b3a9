import { GUARD_EVENTS, HOOK_EVENTS } from "../../claude/mod.ts";
import { report } from "../files.ts";
import { hold, type Loading, shownUrl } from "../loading.ts";
import { parseRule } from "../rule.ts";
import type { Handler, Hook, Origin } from "../types.ts";
import { type Fields, fieldsOf, isFields, isString, isStrings } from "../values.ts";

type Check = (value: unknown) => boolean;
const isFlag: Check = (value) => typeof value === "boolean";
const isText: Check = (value) => isString(value) && value.trim() !== "";
const isSeconds: Check = (value) => typeof value === "number" && value > 0;
const isHeaders: Check = (value) => isFields(value) && Object.values(value).every(isString);

const COMMON = { if: isString, timeout: isSeconds, once: isFlag };
const ASKING = { needs: { prompt: isText }, takes: { model: isString, continueOnBlock: isFlag } };
const HANDLERS = new Map<unknown, Record<"needs" | "takes", Record<string, Check>>>([
  ["command", {
    needs: { command: isString },
    takes: { args: isStrings, shell: isString, async: isFlag, asyncRewake: isFlag, rewakeMessage: isString },
  }],
  ["http", { needs: { url: isText }, takes: { headers: isHeaders, allowedEnvVars: isStrings } }],
  ["mcp_tool", { needs: { server: isText, tool: isText }, takes: { input: isFields } }],
  ["prompt", ASKING],
  ["agent", ASKING],
]);

/** A handler, or what is wrong with it. */
function parseHandler(fields: Fields): Handler | string {
  const shape = HANDLERS.get(fields.type);
  if (!shape) return `a handler's "type" is not one of ${[...HANDLERS.keys()].join(", ")}`;
  const handler: Fields = { type: fields.type };
  for (const [key, isValid] of Object.entries({ ...shape.needs, ...shape.takes, ...COMMON })) {
    if (fields[key] === undefined && !(key in shape.needs)) continue;
    if (!isValid(fields[key])) return `a handler has no valid "${key}"`;
    if (!(key in COMMON)) handler[key] = fields[key];
  }
  return handler as Handler;
}

/** The hooks of one `hooks` block. */
export interface HookBlock {
  /** Those that are well formed. */
  hooks: Hook[];
  /** The first guard event that is not. */
  brokenGuard?: string;
}

/**
 * Reads a `hooks` block. Whatever is malformed is reported and costs only itself.
 *
 * @param skillFolder The folder of the skill that declares it.
 */
export function parseHooks(loading: Loading, block: unknown, origin: Origin, skillFolder?: string): HookBlock {
  const result: HookBlock = { hooks: [] };
  const skip = (name: string, cause: string, remedy: string, unguarded: boolean) =>
    report(loading, "error", { kind: "hook", name, file: origin.file, unguarded }, cause, remedy);
  const malformed = (event: string, flaw: string) => {
    const guard = GUARD_EVENTS.includes(event);
    if (guard) result.brokenGuard ??= event;
    const form = '[{"matcher": "...", "hooks": [{"type": "command", "command": "..."}]}]';
    skip(event, `A ${event} hook is skipped: ${flaw}.`, `Give the event the form ${form}.`, guard);
  };
  if (block && !isFields(block)) skip("hooks", '"hooks" is not a map of events.', "Key the hooks by event name.", true);

  for (const [event, groups] of Object.entries(fieldsOf(block))) {
    const known = HOOK_EVENTS.find((name) => name.toLowerCase() === event.toLowerCase());
    if (known !== event) {
      const remedy = known ? `Write ${known}.` : "Use one of Claude Code's event names.";
      skip(event, `There is no hook event named "${event}".`, remedy, GUARD_EVENTS.includes(known ?? ""));
      continue;
    }
    for (const group of Array.isArray(groups) ? groups : groups === null ? [] : [undefined]) {
      const { matcher, hooks } = fieldsOf(group);
      if (!Array.isArray(hooks)) malformed(event, 'it is not a list of groups that each have a "hooks" list');
      else if (matcher !== undefined && !isString(matcher)) malformed(event, 'its "matcher" is not text');
      else {
        for (const fields of hooks.map(fieldsOf)) {
          const handler = parseHandler(fields);
          const condition = isString(fields.if) ? parseRule(fields.if, loading.places.project, origin.file) : undefined;
          if (isString(handler)) malformed(event, handler);
          else if (fields.if && !condition) {
            const cause = `A ${event} hook never runs: its "if" is not one permission rule.`;
            skip(event, cause, "Write one rule, such as Bash(git push *).", GUARD_EVENTS.includes(event));
          } else {
            const hook: Hook = { ...origin, event, matcher, condition, handler, timeout: fields.timeout as number };
            if (fields.onFailure === "block") hook.blockOnFailure = true;
            if (isString(fields.statusMessage)) hook.statusMessage = fields.statusMessage;
            result.hooks.push(skillFolder ? { ...hook, skillFolder, once: fields.once === true } : hook);
          }
        }
      }
    }
  }
  return result;
}

/** What a handler runs, in full, for the user who is asked to trust it. */
export function describeHandler(handler: Handler): string {
  switch (handler.type) {
    case "command":
      return [handler.command, ...handler.args ?? []].join(" ");
    case "http":
      return `POST ${shownUrl(handler.url)}`;
    case "mcp_tool":
      return `mcp__${handler.server}__${handler.tool}`;
    default:
      return `${handler.type}: ${handler.prompt}`;
  }
}

/** The hooks that are in force: not switched off, and not waiting for trust. */
export function activeHooks(loading: Loading, hooks: Hook[], trusted: boolean): Hook[] {
  const on = hooks.filter(loading.isOn);
  if (trusted) return on;
  for (const { event, file, handler } of on) {
    hold(loading, { kind: "hook", name: event, file, effect: describeHandler(handler) });
  }
  return [];
}
