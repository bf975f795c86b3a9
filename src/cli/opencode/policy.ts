import type { Bridge, Loaded } from "../../bridge/state.ts";
import { permissionQuery } from "../../opencode/permission_query.ts";
import { TOOLS } from "../../opencode/tool_table.ts";
import type { Action, PermissionConfig } from "../../opencode/v1/api.ts";
import { evaluate, type HostRule, rulesOf } from "../../opencode/v1/rules.ts";
import type { Call } from "../../permissions/mod.ts";
import type { Runtime } from "../../runtime/ports.ts";
import { fieldsOf, isFields, isString, listOf } from "../../setup/values.ts";
import type { Config } from "./config.ts";

const DEFAULTS = rulesOf({ read: { "*.env": "ask", "*.env.*": "ask", "*.env.example": "allow" } });

/** A config's rules in either version's syntax, by OpenCode 1's names. */
function rulesIn({ values: { permission, permissions } }: Config): HostRule[] {
  const written = isString(permission) ? { "*": permission } : fieldsOf(permission);
  const older = Object.fromEntries(Object.entries(written).filter(([, value]) => isString(value) || isFields(value)));
  const newer = listOf(permissions).map(fieldsOf).map(({ action, resource = "*", effect }) => ({
    permission: TOOLS.find(({ id }) => id[1] === action)?.id[0] ?? String(action),
    pattern: String(resource),
    action: effect as Action,
  }));
  return [...rulesOf(older as PermissionConfig), ...newer];
}

/** What OpenCode's defaults and config files say about a call. An agent's own rules, and outside folders, are left out. */
export function ownPolicy(runtime: Runtime, loaded: Loaded, configs: Config[], call: Call): Action {
  const [action, resources] = permissionQuery({ runtime, ...loaded, host: { version: 1 } } as Bridge, call);
  const rules = [...DEFAULTS, ...configs.flatMap(rulesIn)];
  const answers = resources.map((resource) => evaluate(rules, action, resource));
  return (["deny", "ask"] as const).find((answer) => answers.includes(answer)) ?? "allow";
}
