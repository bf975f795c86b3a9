import { expandSkill } from "../../src/prompts/mod.ts";

export function expand(
  body,
  args = "",
  { skill = {}, files = {}, shell = (line) => Promise.resolve(`[${line}]`) } = {},
) {
  return expandSkill({ kind: "command", name: "x", file: "/p/x.md", argumentNames: [], body, ...skill }, {
    args,
    sessionId: "S1",
    project: "/p",
    home: "/h",
    shell,
    attach: (path) => files[path],
  });
}

/** The text between the instruction's tags. */
export async function instruction(...args) {
  return /^<command-instruction>\n(.*)\n<\/command-instruction>/s.exec(await expand(...args))[1];
}
