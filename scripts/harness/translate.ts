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
const ID_FOR_ANY_PROVIDER = /^[A-Za-z_][\w-]{0,63}$/;

function inDialect({ tool, input }: Call, { tools, fields }: Dialect): Call {
  if (MCP_TOOL.test(tool)) return { tool: tool.replace(MCP_TOOL, "$1_$2"), input };
  const named = input.subagent_type === "general-purpose" ? { ...input, subagent_type: "general" } : input;
  return {
    tool: tools[tool] ?? tool.toLowerCase(),
    input: Object.fromEntries(Object.entries(named).map(([field, value]) => [fields[field] ?? field, value])),
  };
}

/**
 * The call, where its tool is offered under a name that no dialect gives: one that the bridge provides keeps Claude's
 * name, and a server's tool whose id a provider would refuse has a shorter one that ends alike.
 */
function asOffered({ tool, input }: Call, offered: string[]): Call | undefined {
  if (offered.includes(tool)) return { tool, input };
  const [, server, name] = tool.match(MCP_TOOL) ?? [];
  if (!server || ID_FOR_ANY_PROVIDER.test(`${server}_${name}`)) return undefined;
  const shortened = offered.find((id) => id.endsWith(`_${name}`));
  return shortened ? { tool: shortened, input } : undefined;
}

/** How each host's model words a call. */
export const TRANSLATORS: Record<Host, Translate> = {
  claude: (call) => call,
  opencode(call, offered) {
    const input = call.tool === "Bash" ? { description: "scripted", ...call.input } : call.input;
    return call.opencode ?? asOffered(call, offered) ?? inDialect({ ...call, input }, VERSION_1);
  },
  opencode2(call, offered) {
    const given = call.opencode2 ?? asOffered(call, offered);
    if (given) return given;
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
