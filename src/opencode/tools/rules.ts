import { matchesWildcard } from "../../text/wildcard.ts";
import type { Action, PermissionConfig } from "../plugin/v1/api.ts";

/** One of OpenCode 1's permission rules. */
export interface HostRule {
  permission: string;
  pattern: string;
  action: Action;
}

/** The rules of a config, in order. */
export function rulesOf(config: PermissionConfig = {}): HostRule[] {
  return Object.entries(config).flatMap(([permission, value]) =>
    Object.entries(typeof value === "string" ? { "*": value } : value).map(([pattern, action]) => ({
      permission,
      pattern,
      action,
    }))
  );
}

/** What OpenCode 1 makes of its rules: the last match wins, and a final ` *` is optional. */
export function evaluate(rules: HostRule[], name: string, resource = "*"): Action {
  const matches = ({ permission, pattern }: HostRule) =>
    matchesWildcard(permission, name) &&
    (matchesWildcard(pattern, resource) || matchesWildcard(pattern.replace(/ \*$/, ""), resource));
  return rules.findLast(matches)?.action ?? "allow";
}

/** Where OpenCode 1 asks although the config says nothing. */
export const DEFAULT_RULES: HostRule[] = /* @__PURE__ */ rulesOf({
  external_directory: "ask",
  read: { "*.env": "ask", "*.env.*": "ask", "*.env.example": "allow" },
});
