/**
 * The providers' APIs that the scripted model speaks. Each refuses what the real one is documented or reported to.
 *
 * @module
 */
import { anthropic } from "./anthropic.ts";
import type { WireFormat } from "./format.ts";
import { gemini } from "./gemini.ts";
import { chat, responses } from "./openai.ts";

export type { RequestBody } from "./format.ts";

/** The values of `--wire`, and of a case's `wire`. */
export const WIRES = ["anthropic", "chat", "responses", "gemini"] as const;

/** The name of a provider's API. */
export type Wire = typeof WIRES[number];

/** How each is spoken. */
export const WIRE_FORMATS: Record<Wire, WireFormat> = { anthropic, chat, responses, gemini };
