/**
 * What a setup comes to on one host, as plain data and as text. It runs none of the user's code.
 *
 * `items.ts` lists what was found, and asks the checks in `hooks.ts`, `matchers.ts`, `tool_names.ts`, `shell.ts` and
 * `programs.ts` what would go wrong. `report.ts` adds the diagnostics from loading, and `text.ts` fits the result on a
 * screen, for `doctor` and `/claude-bridge`. `guards.ts` asks the quick checks what a session must announce.
 * `panel.ts` gives the same report as rows. `trust_offer.ts` words what `released.ts` finds waiting for trust.
 *
 * @module
 */
export { describeDiagnostic, doubt, fault, isFixable } from "./diagnostic.ts";
export { inactiveGuards } from "./guards.ts";
export { isFaulty, itemOf } from "./items.ts";
export { hookTitle, hookTrigger, shortener, type Style } from "./labels.ts";
export { checkTrigger } from "./matchers.ts";
export { type PanelRow, panelRows } from "./panel.ts";
export type { LoadFolder } from "./released.ts";
export { createReport, reportJson } from "./report.ts";
export * from "./start.ts";
export { reportText, statusReport } from "./text.ts";
export { type TrustOffer, trustOffer } from "./trust_offer.ts";
export type { Explanation, Item } from "./types.ts";
export { recordServerWeights } from "./weight.ts";
