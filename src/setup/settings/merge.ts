import { report } from "../files.ts";
import type { Loading } from "../loading.ts";
import { resolveWritten } from "../paths.ts";
import type { Settings } from "../types.ts";
import { type Fields, fieldsOf, flagOf, textMapOf, textOf } from "../values.ts";
import { pooled, type SettingsFile, winning } from "./files.ts";

function reportUnsupported(loading: Loading, files: SettingsFile[]): void {
  const sandboxed = files.findLast(({ values }) => fieldsOf(values.sandbox).enabled !== undefined) ??
    files.findLast(({ values }) => values.sandbox);
  if (sandboxed && fieldsOf(sandboxed.values.sandbox).enabled !== false) {
    const subject = { kind: "settings", name: "sandbox", file: sandboxed.file, unguarded: true } as const;
    const remedy = "Add deny rules for what matters, or run OpenCode in a container.";
    report(loading, "warning", subject, "OpenCode has no sandbox, so shell commands are not confined.", remedy);
  }
  for (const { file } of files.filter(({ values }) => values.mcpServers)) {
    const cause = "Claude Code does not read MCP servers from a settings file.";
    report(loading, "info", { kind: "server", file }, cause, "Move them to .mcp.json.");
  }
}

/** The merged `env`, less any entry that would keep every hook and command from starting. */
function mergeEnv(loading: Loading, files: SettingsFile[]): Record<string, string> {
  const entries = files.flatMap(({ file, values }) =>
    Object.entries(textMapOf(values.env)).filter(([name, value]) => {
      if (name && !name.includes("=") && !(name + value).includes("\0")) return true;
      const cause = 'An "env" entry has a zero byte or a name that no variable can have, so it is skipped.';
      report(loading, "error", { kind: "settings", name: "env", file }, cause, "Correct that entry.");
    })
  );
  return Object.fromEntries(entries);
}

/** A list of all that is allowed, or `undefined` for no limit. Trusted files add up; an untrusted one can only narrow. */
function allowList(files: SettingsFile[], key: string): string[] | undefined {
  const listOfFiles = (from: SettingsFile[]) => winning(from, key) ? pooled(from, key) : undefined;
  const allowed = listOfFiles(files.filter(({ trusted }) => trusted));
  const narrowed = listOfFiles(files.filter(({ trusted }) => !trusted));
  return allowed?.filter((entry) => narrowed?.includes(entry) ?? true) ?? narrowed;
}

/**
 * Merges the settings that are not items of their own.
 *
 * @param record The project's record in Claude Code's state file.
 */
export function mergeSettings(loading: Loading, files: SettingsFile[], record: Fields): Settings {
  const { runtime, places, trust } = loading;
  reportUnsupported(loading, files);
  const env = mergeEnv(loading, files);
  const memoryOff = flagOf(env.CLAUDE_CODE_DISABLE_AUTO_MEMORY ?? runtime.env.CLAUDE_CODE_DISABLE_AUTO_MEMORY);
  const memoryFolder = textOf(winning(files.filter(({ scope }) => scope !== "project"), "autoMemoryDirectory"));
  const managed = files.filter(({ scope }) => scope === "managed");
  return {
    env,
    agent: textOf(winning(files, "agent")),
    outputStyle: textOf(winning(files, "outputStyle")),
    claudeMdExcludes: pooled(files, "claudeMdExcludes"),
    externalImports: trust.by === "home" || record.hasClaudeMdExternalIncludesApproved === true,
    autoMemory: !(memoryOff ?? winning(files, "autoMemoryEnabled") === false),
    autoMemoryFolder: memoryFolder && resolveWritten(memoryFolder, places.project, places.home),
    disableSkillShellExecution: winning(files, "disableSkillShellExecution") === true,
    allowedHttpHookUrls: allowList(files, "allowedHttpHookUrls"),
    httpHookAllowedEnvVars: allowList(files, "httpHookAllowedEnvVars"),
    availableModels: allowList(
      managed.some(({ values }) => values.availableModels) ? managed : files,
      "availableModels",
    ),
  };
}
