import {
  COMMON_HANDLER_FIELDS,
  eventRow,
  GROUP_FIELDS,
  GUARD_EVENTS,
  HANDLER_FIELDS,
  HOOK_EVENTS,
  type KeyTable,
} from "../../claude/mod.ts";
import { slipFor } from "../../text/start.ts";
import { report } from "../files.ts";
import { reportIgnored } from "../ignored_keys.ts";
import type { Loading } from "../progress.ts";
import { parseRule } from "../rule.ts";
import type { Handler, Hook, Origin } from "../types.ts";
import { type Fields, fieldsOf, hasType, isFields, isString } from "../values.ts";
import { describeHandler, hold } from "../waiting.ts";

/** A handler, or what is wrong with it. */
function parseHandler(fields: Fields): Handler | string {
  const table = HANDLER_FIELDS.get(fields.type);
  if (!table) return `a handler's "type" is not one of ${[...HANDLER_FIELDS.keys()].join(", ")}`;
  const handler: Fields = { type: fields.type };
  for (const [key, { type, required }] of table) {
    if (fields[key] === undefined && !required) continue;
    if (!hasType(fields[key], type)) return `a handler has no valid "${key}"`;
    if (!COMMON_HANDLER_FIELDS.has(key)) handler[key] = fields[key];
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
    skip(
      event,
      `A ${event} hook is skipped: ${flaw}.`,
      `Give the event the form ${form}.`,
      guard || !!eventRow(event)?.gate,
    );
  };
  if (block && !isFields(block)) skip("hooks", '"hooks" is not a map of events.', "Key the hooks by event name.", true);

  for (const [event, groups] of Object.entries(fieldsOf(block))) {
    const known = HOOK_EVENTS.find((name) => name === event) ?? slipFor(event, HOOK_EVENTS);
    if (known !== event) {
      const remedy = known ? `Write ${known}.` : "Use one of Claude Code's event names.";
      skip(event, `There is no hook event named "${event}".`, remedy, !!eventRow(known ?? "")?.blocks);
      continue;
    }
    const reportFields = (fields: Fields, table: KeyTable) =>
      reportIgnored(loading, { kind: "hook", name: event, file: origin.file }, fields, table, {
        severity: "info",
        mayGuard: !!eventRow(event)?.blocks,
      });
    for (const group of Array.isArray(groups) ? groups : groups === null ? [] : [undefined]) {
      const { matcher, hooks } = fieldsOf(group);
      if (!Array.isArray(hooks)) malformed(event, 'it is not a list of groups that each have a "hooks" list');
      else if (matcher !== undefined && !isString(matcher)) malformed(event, 'its "matcher" is not text');
      else {
        reportFields(fieldsOf(group), GROUP_FIELDS);
        for (const fields of hooks.map(fieldsOf)) {
          const handler = parseHandler(fields);
          const condition = isString(fields.if) ? parseRule(fields.if, loading.places.project, origin.file) : undefined;
          if (isString(handler)) malformed(event, handler);
          else if (fields.if && !condition) {
            const cause = `A ${event} hook never runs: its "if" is not one permission rule.`;
            skip(event, cause, "Write one rule, such as Bash(git push *).", GUARD_EVENTS.includes(event));
          } else {
            reportFields(fields, HANDLER_FIELDS.get(handler.type)!);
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

/** The hooks that are in force: not switched off, and not waiting for trust. */
export function activeHooks(loading: Loading, hooks: Hook[], trusted: boolean): Hook[] {
  const on = hooks.filter(loading.isOn);
  if (trusted) return on;
  for (const { event, file, handler } of on) {
    hold(loading, { kind: "hook", name: event, file, effect: describeHandler(handler) });
  }
  return [];
}
