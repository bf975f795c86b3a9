// The calls that a model would make on each host. They share nothing with the bridge's own tables, which they check.
import type { Host } from "./hosts.ts";
import type { Call, Translate } from "./model.ts";

interface Dialect {
  tools: Record<string, string>;
  fields: Record<string, string>;
}

const FIELDS = { old_string: "oldString", new_string: "newString", replace_all: "replaceAll", glob: "include" };

const VERSION_1: Dialect = {
  tools: { Agent: "task", Task: "task", AskUserQuestion: "question" },
  fields: { ...FIELDS, file_path: "filePath", skill: "name" },
};

const VERSION_2: Dialect = {
  tools: { Bash: "shell", Agent: "subagent", Task: "subagent", AskUserQuestion: "question" },
  fields: { ...FIELDS, file_path: "path", skill: "id", subagent_type: "agent", run_in_background: "background" },
};

const MCP_TOOL = /^mcp__(.+?)__(.+)$/;

function inDialect({ tool, input }: Call, { tools, fields }: Dialect): Call {
  if (MCP_TOOL.test(tool)) return { tool: tool.replace(MCP_TOOL, "$1_$2"), input };
  const named = input.subagent_type === "general-purpose" ? { ...input, subagent_type: "general" } : input;
  return {
    tool: tools[tool] ?? tool.toLowerCase(),
    input: Object.fromEntries(Object.entries(named).map(([field, value]) => [fields[field] ?? field, value])),
  };
}

/** How each host's model words a call. */
export const TRANSLATORS: Record<Host, Translate> = {
  claude: (call) => call,
  opencode(call) {
    const input = call.tool === "Bash" ? { description: "scripted", ...call.input } : call.input;
    return call.opencode ?? inDialect({ ...call, input }, VERSION_1);
  },
  opencode2(call, offered) {
    if (call.opencode2) return call.opencode2;
    const direct = inDialect(call, VERSION_2);
    const [, server, name] = call.tool.match(MCP_TOOL) ?? [];
    if (!server || offered.includes(direct.tool)) return direct;
    // An MCP tool that is not offered directly is called from a script.
    return {
      tool: "execute",
      input: { code: `return await tools["${server}"]["${name}"](${JSON.stringify(call.input)})` },
    };
  },
};
