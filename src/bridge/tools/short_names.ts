import { shortHash } from "../../text/mod.ts";

/** OpenAI takes no longer name, and Gemini none that starts otherwise. */
export const LONGEST_TOOL_NAME = 64;
const GOOD_START = /^[A-Za-z_]/;
/** How much of a server's name stays in a shortened one. */
const LONGEST_HEAD = 24;

/** A server's tool, whose id is the server's name, `_` and its own name. */
interface ServerTool {
  id: string;
  server: string;
}

/** One name for a tool. Each further attempt gives another. */
function candidate({ id, server }: ServerTool, attempt: number): string {
  const own = id.slice(server.length + 1);
  const lead = GOOD_START.test(server) ? server : `mcp_${server}`;
  if (attempt === 0 && `${lead}_${own}`.length <= LONGEST_TOOL_NAME) return `${lead}_${own}`;
  // A later attempt leaves room for the whole hash, so one of them is sure to be free.
  const tail = own.slice(attempt === 0 ? -60 : -54);
  const hash = shortHash(attempt === 0 && tail === own ? server : `${id} ${attempt}`);
  const room = LONGEST_TOOL_NAME - tail.length - 1;
  const head = lead.slice(0, Math.max(1, Math.min(LONGEST_HEAD, room - hash.length - 1)));
  return `${`${head}_${hash}`.slice(0, room)}_${tail}`;
}

/**
 * Names that every provider takes, by id, for the tools whose ids some provider would refuse. Each ends in the tool's
 * own name, and is the same in every session unless another tool has taken it.
 *
 * @param ids The ids of all the tools in the request, which no new name may repeat.
 */
export function shortNames(tools: readonly ServerTool[], ids: readonly string[]): Map<string, string> {
  const refused = tools.filter(({ id }) => id.length > LONGEST_TOOL_NAME || !GOOD_START.test(id));
  const taken = new Set(refused.length > 0 ? ids : []);
  return new Map(
    refused.sort((a, b) => a.id < b.id ? -1 : 1).map((tool) => {
      let name = candidate(tool, 0);
      for (let attempt = 1; taken.has(name); attempt++) name = candidate(tool, attempt);
      taken.add(name);
      return [tool.id, name];
    }),
  );
}
