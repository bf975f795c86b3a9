import { join } from "node:path";
import { listedLine, memoryText, skillListing, styleText, toolNameNote } from "../catalogue/mod.ts";
import { readSmallText, type Runtime, xdgFolder } from "../runtime/mod.ts";
import { type Fields, fieldsOf, type Origin, type Setup } from "../setup/mod.ts";
import { counted, shortHash } from "../text/mod.ts";
import type { Examined, Weight } from "./types.ts";

const VERSION = 1;
/** How many sources a brief report names. */
const HEAVIEST = 3;

const recordOf = (runtime: Runtime, { places }: Setup) =>
  join(xdgFolder(runtime, "cache"), "weights", `${shortHash(places.project)}.json`);

/** Keeps what each server's tools added to a request. Only a session can know, because a report starts no server. */
export function recordServerWeights(runtime: Runtime, setup: Setup, weights: Map<string, number>): void {
  const [file, text] = [
    recordOf(runtime, setup),
    JSON.stringify({ version: VERSION, servers: Object.fromEntries(weights) }),
  ];
  try {
    if (readSmallText(runtime.fs, file) !== text) runtime.fs.writeText(file, text);
  } catch (error) {
    runtime.log("warn", `Could not write ${file}: ${(error as Error).message}`);
  }
}

function recordedWeights(runtime: Runtime, setup: Setup): Fields {
  try {
    const { version, servers } = fieldsOf(JSON.parse(readSmallText(runtime.fs, recordOf(runtime, setup)) ?? "{}"));
    return fieldsOf(version === VERSION && servers);
  } catch {
    return {};
  }
}

/** Weighs a setup for a model with the usual context window. */
export function weigh(examined: Examined): Weight {
  const { runtime, setup, catalogue, profile, memory } = examined;
  const sums = new Map<string, number>();
  const add = (source: string, characters = 0) => sums.set(source, (sums.get(source) ?? 0) + characters);
  const from = ({ plugin, scope }: Origin, noun: string) =>
    scope === "plugin" ? `${noun} of the plugin ${plugin?.name}` : `${scope} ${noun}`;

  for (const { skill, text } of skillListing(examined).entries) add(from(skill, "skills and commands"), text.length);
  for (const [name, agent] of catalogue.agents) {
    if (agent.mode !== "primary") add(from(agent, "agents"), `\n${listedLine(name, agent.description)}`.length);
  }
  for (const file of memory?.always ?? []) if (file.text.trim()) add(file.file, memoryText(file).length);
  if (memory?.style) add(`output style ${memory.style.name}`, styleText(memory.style).length);
  add("the note on tool names", toolNameNote(examined, profile)?.length);

  const recorded = recordedWeights(runtime, setup);
  const unweighed: string[] = [];
  for (const [name, { agent }] of catalogue.servers) {
    const characters = recorded[name];
    if (typeof characters === "number") add(`MCP server ${name}`, characters);
    else if (!agent) unweighed.push(name);
  }
  const sources = Array.from(sums, ([source, characters]) => ({ source, characters }));
  return {
    sources: sources.filter(({ characters }) => characters).sort((a, b) => b.characters - a.characters),
    unweighed,
  };
}

/** The weight for people: every source, or only the heaviest. */
export function weightLines(
  { sources, unweighed }: Weight,
  isBrief: boolean,
  short: (text: string) => string,
): string[] {
  if (sources.length === 0) return [];
  const figure = (characters: number) => String(characters).replace(/\B(?=(\d{3})+$)/g, ",");
  const total = figure(sources.reduce((sum, { characters }) => sum + characters, 0));
  const more = unweighed.length > 0 ? `, plus ${counted(unweighed.length, "MCP server")} not yet run here` : "";
  const shown = isBrief ? sources.slice(0, HEAVIEST) : sources;
  return [
    `Each request carries ${total} characters of this setup${more}${
      shown.length < sources.length ? ". The most" : ""
    }:`,
    ...shown.map(({ source, characters }) => `${figure(characters).padStart(7)}  ${short(source)}`),
  ];
}
