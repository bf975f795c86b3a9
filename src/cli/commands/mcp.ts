import { serveCompanion } from "../../companion/mod.ts";
import type { CliCommand } from "../context.ts";

/** Serves the companion until its client leaves. */
export const mcp: CliCommand = async ({ runtime, directory }) => {
  await serveCompanion(runtime, directory);
  return 0;
};
