import type { ToolAnnotations } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import type { Companion, McpCall } from "../companion.ts";

/** What clients are told of each kind of tool. */
export const TOOL_EFFECTS = {
  looks: { readOnlyHint: true, openWorldHint: false },
  sets: { readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: false },
  removes: { readOnlyHint: false, destructiveHint: true, openWorldHint: false },
  consults: { readOnlyHint: false, destructiveHint: false, openWorldHint: true },
} as const;

/** One MCP tool. It answers with text, and throws to report a failure. */
export interface CompanionTool<Shape extends z.ZodRawShape = z.ZodRawShape> {
  /** One sentence, since every request of the client carries it. */
  description: string;
  /** Its annotations. */
  effect: ToolAnnotations;
  /** Whether it can change files when the user has allowed writing. */
  mayWrite?: boolean;
  /** Its parameters. */
  input: Shape;
  /** Does its work. */
  run(companion: Companion, input: z.infer<z.ZodObject<Shape>>, call: McpCall): string | Promise<string>;
}

/** Defines a tool, with the type of its input taken from its parameters. */
export function defineTool<Shape extends z.ZodRawShape>(definition: CompanionTool<Shape>): CompanionTool {
  return definition;
}

/** A parameter that names a model, agent, variant, provider or session. */
export const NAME_PARAMETER: z.ZodString = z.string().trim().max(200);
