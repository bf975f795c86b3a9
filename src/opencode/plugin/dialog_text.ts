import type { Question } from "../../bridge/mod.ts";
import { TOOLS } from "../../claude/mod.ts";

/** A question as one text: what is about to be done, and who asks. */
export function questionText({ calls, reason }: Question): string {
  const described = calls.map(({ tool, input }) =>
    `${tool}(${input[TOOLS.get(tool)?.subject ?? ""] ?? JSON.stringify(input)})`
  );
  return `${[...new Set(described)].join(", ")}: ${reason}`;
}
