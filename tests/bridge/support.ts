import { readFileSync } from "node:fs";
import { createBridge } from "../../src/bridge/mod.ts";
import { openFolder } from "../../src/catalogue/mod.ts";
import { OPENCODE_1 } from "../../src/opencode/mod.ts";
import { project } from "../project.ts";

/** A bridge on a host that only records. A session named `a/b` is a child of `a`. */
export async function bridged(files, { env = {}, host: overrides = {}, adapters = (runtime) => runtime } = {}) {
  const place = await project(files, env);
  const { runtime, directory } = place;
  const [notices, questions, forgotten] = [[], [], []];
  const folder = openFolder({ runtime: adapters(runtime), directory, registrations: [{}], taken: {} });
  const host = {
    folder,
    profile: OPENCODE_1,
    unfit: () => Promise.resolve(undefined),
    register: (loaded) => Promise.resolve(folder.loaded = loaded),
    describe: (id) => Promise.resolve({ parentId: id.includes("/") ? id.split("/")[0] : undefined }),
    forget: (id) => forgotten.push(id),
    history: () => Promise.resolve([]),
    notify: (_, text) => notices.push(text),
    ask: (_, question) => (questions.push(question), Promise.resolve({ kind: "rejected", feedback: "Rejected." })),
    outputFolders: [],
    hasOwnRule: () => Promise.resolve(false),
    policy: () => Promise.resolve("allow"),
    ...overrides,
  };
  const bridge = createBridge(host);
  let uses = 0;
  /** Announces a call and leaves it running, as `use1`, `use2` and so on. */
  const begin = (tool, input, id = "main") =>
    bridge.beforeTool(id, { id: `use${++uses}`, calls: [{ tool, input, aliases: [] }], rewritable: true });
  const end = (useId, result = { status: "completed", text: "" }, id = "main") => bridge.afterTool(id, useId, result);
  return {
    ...place,
    bridge,
    host,
    notices,
    questions,
    forgotten,
    begin,
    end,
    prompt: (text = "go", id = "main", more = {}) => bridge.beforePrompt(id, { text, agent: "build", ...more }),
    /** Makes a whole call. Gives the reason when it is refused. */
    async refusal(tool, input, id) {
      const [plan, useId] = [begin(tool, input, id), `use${uses}`];
      const { kind, reason } = await plan;
      if (kind === "run") await end(useId, undefined, id);
      return reason;
    },
    payloads: () => readFileSync(place.at("log"), "utf8").trim().split("\n").map((line) => JSON.parse(line)),
    async [Symbol.asyncDispose]() {
      await bridge.close("other");
      place[Symbol.dispose]();
    },
  };
}
