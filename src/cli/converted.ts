import { PROFILES } from "../opencode/profile.ts";
import { eventRow, eventSupport } from "../claude/mod.ts";
import { inVersion, TOOLS } from "../opencode/tools/table.ts";
import { describeHook } from "../hooks/describe.ts";
import { hookTitle, hookTrigger } from "../report/words.ts";
import type { Hook } from "../setup/types.ts";

/** When each of the usual events happens in OpenCode, and what a hook can do there. */
const MOMENTS: Readonly<Record<string, string | undefined>> = {
  SessionStart: "With a session's first prompt. Its output is context",
  UserPromptSubmit: "Before a prompt is sent. It can block the prompt or add context",
  PreToolUse: "Before the tool runs. It can block, ask, allow or rewrite the call",
  PermissionRequest: "Before a permission prompt. It can answer the prompt",
  PostToolUse: "After the tool has run. Its feedback goes to the model",
  PostToolUseFailure: "After the tool has failed. Its feedback goes to the model",
  Stop: "When the model ends its turn. A block sends it back to work",
  SubagentStop: "When a subagent ends. A block sends it back to work",
};

/** The plugin file. `short` makes a text one line, so that it cannot leave its comment. */
export function pluginText(hooks: Hook[], short: (text: string) => string): string {
  return `// Runs this repository's Claude Code hooks in OpenCode 1 and 2. Written by \`claude-bridge convert\`.
//
// The hooks are read from .claude/settings.json as OpenCode runs, so change them there. They were:
${hooks.map((hook) => `//   ${short(hookTitle(hook))}`).join("\n")}
import { createRepositoryHooks } from "../claude-bridge/index.js";

export default createRepositoryHooks();
`;
}

function differencesOf(event: string): string[] {
  const notes = PROFILES.map((profile) => eventSupport(profile, event)).map((each) =>
    each && "note" in each ? each.note : ""
  );
  if (notes[0] === notes[1]) return notes[0] ? [`- \`${event}\`: ${notes[0]}`] : [];
  return notes.flatMap((note, index) => note && `- \`${event}\` on OpenCode ${index + 1}: ${note}` || []);
}

function momentOf(event: string): string {
  return eventRow(event)?.support.level === "none" ? "Never" : MOMENTS[event] ?? "At the same moment";
}

/** The README beside the plugin file. */
export function readmeText(plugin: string, hooks: Hook[], short: (text: string) => string): string {
  const code = (text: string) => {
    const line = short(text).replaceAll("|", "\\|");
    const fence = "`".repeat(Math.max(0, ...line.match(/`+/g)?.map(({ length }) => length) ?? []) + 1);
    return fence.length > 1 ? `${fence} ${line} ${fence}` : `\`${line}\``;
  };
  const rows = hooks.map((hook) =>
    `| ${code(hookTrigger(hook))} | ${code(describeHook(hook))} | ${momentOf(hook.event)} |`
  );
  const tools = TOOLS.map(({ name, id }) => `| ${name} | \`${inVersion(id, 1)}\` | \`${inVersion(id, 2)}\` |`);
  const differences = [...new Set(hooks.map(({ event }) => event))].flatMap(differencesOf);
  return `# Claude Code hooks in OpenCode

\`${plugin}\` runs the hooks of \`.claude/settings.json\` in OpenCode 1 and 2, with nothing to install. It calls the
original scripts, with the input that Claude Code gives them. \`../claude-bridge/\` is the engine that does so.

Change the hooks in the settings: the plugin reads them as it runs, with each person's \`.claude/settings.local.json\`.
Run \`claude-bridge convert\` again to update this page and the engine. With claude-bridge installed too, each hook still
fires once.

## Hooks

| Trigger | Runs | In OpenCode |
| --- | --- | --- |
${rows.join("\n")}

## Tools

Matchers and scripts keep Claude Code's names for tools and their fields.

| Claude Code | OpenCode 1 | OpenCode 2 |
| --- | --- | --- |
${tools.join("\n")}

## Differences

${
    [
      ...differences,
      "- OpenCode has no PowerShell, MultiEdit or NotebookEdit tool. A patch reaches hooks as Write and Edit calls.",
      "- Only hooks are carried over. Permission rules, agents, commands, skills and MCP servers need claude-bridge.",
      "- The settings are those of the folder in which OpenCode starts, as in Claude Code.",
      "- Under OpenCode 2's shared service, hooks get the service's environment and not your terminal's.",
      "- OpenCode runs this plugin, and so the hooks, without asking whether the folder is trusted.",
    ].join("\n")
  }
`;
}
