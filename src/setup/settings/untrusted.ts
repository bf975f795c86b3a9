import { hold, type Loading } from "../loading.ts";
import { type Fields, isScalar, listOf, textMapOf } from "../values.ts";

/** Settings that only restrict or choose text. `permissions` is sorted out rule by rule. */
const HARMLESS = [
  "permissions",
  "agent",
  "outputStyle",
  "disabledMcpjsonServers",
  "deniedMcpServers",
  "sandbox",
  "availableModels",
];

/** Settings of ours that wait for trust. Approvals are left out: the servers themselves are listed. */
const HELD = [
  "env",
  "enabledPlugins",
  "disableAllHooks",
  "skillOverrides",
  "claudeMdExcludes",
  "allowedHttpHookUrls",
  "httpHookAllowedEnvVars",
  "allowedMcpServers",
];

/** The part of an untrusted repository's settings that is in force. The rest is noted as waiting. */
export function withoutUntrusted(loading: Loading, file: string, values: Fields): Fields {
  const kept: Fields = {};
  for (const [name, value] of Object.entries(values)) {
    const restricts = name === "disableSkillShellExecution" && value || name === "autoMemoryEnabled" && !value;
    if (restricts || HARMLESS.includes(name) || name === "env" && loading.trust.inherited) kept[name] = value;
    else if (HELD.includes(name)) {
      const entries = Object.entries(textMapOf(value)).map(([key, item]) => name === "env" ? key : `${key}: ${item}`);
      const effect = [...entries, ...listOf(value).filter(isScalar)].join(", ");
      if (effect) hold(loading, { kind: "settings", name, file, effect });
    }
  }
  return kept;
}
