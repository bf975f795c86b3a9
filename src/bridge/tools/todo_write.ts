import type { Session } from "../session/state.ts";
import type { ProvidedTool } from "./provided.ts";

const MARKS = new Map([["pending", "[ ]"], ["in_progress", "[>]"], ["completed", "[x]"]]);
/** Each session's list as its hooks last saw it. */
const lists = new WeakMap<Session, unknown>();

/** The model's to-do list. The call itself is the record, so running it only checks the list and shows it back. */
export const todoWrite: ProvidedTool = {
  name: "TodoWrite",
  description: "Replaces your to-do list. Use it for work of several steps, and keep one item in progress at a time.",
  schema: {
    type: "object",
    properties: {
      todos: {
        type: "array",
        items: {
          type: "object",
          properties: {
            content: { type: "string" },
            status: { type: "string", enum: [...MARKS.keys()] },
            activeForm: { type: "string" },
          },
          required: ["content", "status"],
        },
      },
    },
    required: ["todos"],
  },
  run({ todos }) {
    const isItem = (item?: { content?: unknown; status?: string }) =>
      typeof item?.content === "string" && MARKS.has(item.status ?? "");
    if (!Array.isArray(todos) || !todos.every(isItem)) {
      throw new Error(
        `"todos" must list items that have a "content" and a "status" of ${[...MARKS.keys()].join(", ")}.`,
      );
    }
    return todos.map(({ content, status }) => `${MARKS.get(status)} ${content}`).join("\n") || "The list is empty.";
  },
  response({ todos: newTodos }, _, session) {
    const oldTodos = lists.get(session) ?? [];
    lists.set(session, newTodos);
    return Promise.resolve({ oldTodos, newTodos });
  },
};
