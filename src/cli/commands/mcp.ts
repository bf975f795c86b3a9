import { serveCompanion } from "../../companion/mod.ts";
import type { Command } from "../context.ts";

/** Serves the companion until its client leaves. */
export const mcp: Command = async ({ runtime, directory }) => {
  await serveCompanion(runtime, directory);
  return 0;
};
