/**
 * What each OpenCode has, and how it judges a call. `plugin/` runs inside it, `install/` edits its config, `client/`
 * drives its server, and `offline.ts` runs the bridge without it.
 *
 * @module
 */
export { openOffline } from "./offline.ts";
export { idsOfTool, OPENCODE_1, type OpenCodeProfile, PROFILES, tooOld } from "./profile.ts";
export { decidingRule, type HostRule, OUTSIDE, rulesOf, rulesOfConfig } from "./tools/rules.ts";
