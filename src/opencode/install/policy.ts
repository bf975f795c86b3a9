import { policyFor, type Setting } from "../tools/own_policy.ts";
import { TOOLS } from "../tools/table.ts";
import type { Action, PermissionConfig } from "../plugin/v1/api.ts";
import { DEFAULT_RULES, evaluate, type HostRule, rulesOf } from "../tools/rules.ts";
import type { Call } from "../../permissions/mod.ts";
import { fieldsOf, isFields, isString, listOf } from "../../setup/values.ts";
import type { ConfigFile } from "./config.ts";

/** A config's rules in either version's syntax, by OpenCode 1's names. */
function rulesIn({ values: { permission, permissions } }: ConfigFile): HostRule[] {
  const written = isString(permission) ? { "*": permission } : fieldsOf(permission);
  const older = Object.fromEntries(Object.entries(written).filter(([, value]) => isString(value) || isFields(value)));
  const newer = listOf(permissions).map(fieldsOf).map(({ action, resource = "*", effect }) => ({
    permission: TOOLS.find(({ id }) => id[1] === action)?.id[0] ?? String(action),
    pattern: String(resource),
    action: effect as Action,
  }));
  return [...rulesOf(older as PermissionConfig), ...newer];
}

/** What OpenCode's config files, and the defaults that both versions share, say about a call. An agent's own rules are left out. */
export function ownPolicy(setting: Omit<Setting, "host">, configs: ConfigFile[], call: Call): Promise<Action> {
  const rules = [...DEFAULT_RULES.filter(({ permission }) => permission === "read"), ...configs.flatMap(rulesIn)];
  return policyFor(
    { ...setting, host: { version: 1 } },
    {},
    call,
    (action, resources) => resources.map((each) => evaluate(rules, action, each)),
  );
}
