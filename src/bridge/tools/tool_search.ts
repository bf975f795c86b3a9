import type { ProvidedTool } from "./provided.ts";

/** Finds the tools that wait, and skills. `offer.ts` decides when it is offered, and adds the tools' names to it. */
export const toolSearch: ProvidedTool = {
  name: "ToolSearch",
  description: "Loads deferred tools so that you can call them, and finds skills by what they do. The query is " +
    '"select:a,b" for exact names, or keywords; "+word" must match.',
  schema: {
    type: "object",
    properties: { query: { type: "string" }, max_results: { type: "number", description: "Default 5" } },
    required: ["query"],
  },
  run: async (...args) => (await import("./find_on_shelf.ts")).answerSearch(...args),
  response: async (...args) => (await import("./find_on_shelf.ts")).searchResponse(...args),
};
