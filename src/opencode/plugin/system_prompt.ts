import { memoryForSystem } from "../../bridge/context/memory.ts";
import { withholds } from "../../bridge/guards/grants.ts";
import { listedSkills } from "../../catalogue/catalogue.ts";
import type { Bridge, Session } from "../../bridge/state.ts";
import { inVersion } from "../tools/table.ts";
import { rowNamed } from "../tools/translate.ts";

/** Tells the model what the tools that Claude's prompts name are called here. */
function toolNameNote({ host }: Bridge): string {
  const names = ["Agent", "AskUserQuestion", "Bash"].map((name) =>
    `${name} is \`${inVersion(rowNamed(name)!.id, host.version)}\``
  );
  return `Some instructions were written for Claude Code and use its tool names. Here ${names.join(", ")}, ` +
    "Task means Agent, mcp__server__tool is `server_tool`, and the others are in lower case.";
}

/** What the bridge adds to a system prompt that already holds `system`. It is the same for each request of a session. */
export function systemTexts(bridge: Bridge, session: Session, system: string): string[] {
  const { setup, catalogue } = bridge;
  const { described, named } = listedSkills(catalogue);
  return [
    ...described.size + setup.agents.length > 0 ? [toolNameNote(bridge)] : [],
    ...named.length > 0 && !withholds(bridge, session, "Skill")
      ? [`More skills, by name only: ${named.join(", ")}`]
      : [],
    ...memoryForSystem(bridge, session, system),
  ];
}
