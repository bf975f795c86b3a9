import { basename } from "node:path";
import { findProgram, type Runtime } from "../runtime/mod.ts";
import type { Setup, Waiting } from "../setup/mod.ts";
import { printable } from "../text/mod.ts";
import { shortener } from "./labels.ts";
import { maskInertSecrets } from "./masking.ts";
import { type LoadFolder, releasedByTrust } from "./released.ts";

/** What the user is shown before trusting a folder, by `claude-bridge trust` and in OpenCode. Every text is printable. */
export interface TrustOffer {
  folder: string;
  /** What each file would run or allow, in full. */
  files: { file: string; lines: string[] }[];
  /** What else a yes means. */
  cautions: string[];
  /** The `.mcp.json` servers that a yes approves. */
  servers: string[];
}

function linesOf(runtime: Runtime, { kind, name, effect }: Waiting): string[] {
  const isProgram = (word: string) => !!findProgram(runtime, word);
  const [first, ...rest] = maskInertSecrets(effect, isProgram).split("\n").map(printable);
  return [kind === "rule" ? first! : `${printable(`${kind} ${name}`)}: ${first}`, ...rest.map((line) => `  ${line}`)];
}

/** Words all that trusting a setup's folder would release. */
export function trustOffer(runtime: Runtime, setup: Setup, load: LoadFolder): TrustOffer {
  const { waiting, complete } = releasedByTrust(runtime, setup, load);
  const short = shortener(setup.places);
  return {
    folder: printable(setup.places.checkout),
    files: [...new Set(waiting.map(({ file }) => file))].map((file) => ({
      file: short(file),
      lines: waiting.filter((held) => held.file === file).flatMap((held) => linesOf(runtime, held)),
    })),
    cautions: [
      ...complete ? [] : ["It has too many folders to search them all, so deeper ones may hold more."],
      "Trust also covers what the repository adds later, except for new servers in .mcp.json.",
    ],
    servers: waiting.filter(({ kind, file }) => kind === "server" && basename(file) === ".mcp.json")
      .map(({ name }) => name),
  };
}
