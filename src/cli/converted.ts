import { EVENTS, eventSupport, type HookEvent } from "../claude/mod.ts";
import { describeHook } from "../hooks/mod.ts";
import { PROFILES } from "../opencode/mod.ts";
import { hookTitle, hookTrigger } from "../report/mod.ts";
import type { Hook } from "../setup/mod.ts";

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

function differencesOf(event: HookEvent): string[] {
  const notes = PROFILES.map((profile) => eventSupport(profile, event)).map((each) =>
    each && "note" in each ? each.note : ""
  );
  if (new Set(notes).size === 1) return notes[0] ? [`- \`${event}\`: ${notes[0]}`] : [];
  return notes.flatMap((note, index) => note && `- \`${event}\` on ${PROFILES[index]!.name}: ${note}` || []);
}

function momentOf(event: HookEvent): string {
  const { support, moment = "At the same moment" } = EVENTS[event];
  return support.level === "none" ? "Never" : moment;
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
  const names = new Set(PROFILES.flatMap(({ toolIds }) => [...toolIds.keys()]));
  const idsOf = (name: string) => PROFILES.map(({ toolIds }) => toolIds.has(name) ? code(toolIds.get(name)!) : "none");
  const tools = [...names].map((name) => `| ${[name, ...idsOf(name)].join(" | ")} |`);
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
