import { readFileSync } from "node:fs";
import { loadSetup } from "../../mod.ts";
import { beforeTool } from "../../src/bridge/moments/before_tool.ts";
import { closeBridge, createBridge } from "../../src/bridge/bridge.ts";
import { createCatalogue } from "../../src/catalogue/catalogue.ts";
import { beforePrompt } from "../../src/bridge/moments/prompt.ts";
import { openSession } from "../../src/bridge/sessions.ts";
import { project } from "../project.ts";

/** A bridge on a host that only records. A session named `a/b` is a child of `a`. */
export async function bridged(files, { env = {}, host: overrides = {} } = {}) {
  const place = await project(files, env);
  const { runtime, directory } = place;
  const [notices, questions] = [[], []];
  const host = {
    version: 1,
    describe: (id) => Promise.resolve({ parentId: id.includes("/") ? id.split("/")[0] : undefined }),
    history: () => Promise.resolve([]),
    notify: (_, text) => notices.push(text),
    ask: (_session, _use, question) => (questions.push(question), Promise.resolve("Rejected.")),
    policy: () => Promise.resolve("allow"),
    ...overrides,
  };
  const load = () => {
    const setup = loadSetup(runtime, directory);
    return { setup, catalogue: createCatalogue(setup) };
  };
  const bridge = createBridge({ runtime, host, options: {}, load }, load());
  const session = (id = "main") => openSession(bridge, id);
  let uses = 0;
  return {
    ...place,
    bridge,
    notices,
    questions,
    session,
    prompt: async (text = "go", id) => beforePrompt(bridge, await session(id), { text, agent: "build" }),
    call: async (tool, input, id) =>
      beforeTool(bridge, await session(id), {
        id: `use${++uses}`,
        calls: [{ tool, input, aliases: [] }],
        rewritable: true,
      }),
    payloads: () => readFileSync(place.at("log"), "utf8").trim().split("\n").map((line) => JSON.parse(line)),
    async [Symbol.asyncDispose]() {
      await closeBridge(bridge, "other");
      place[Symbol.dispose]();
    },
  };
}
