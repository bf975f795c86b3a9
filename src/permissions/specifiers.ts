import { DEFAULT_AGENT, type ToolName } from "../claude/mod.ts";
import { matchesWildcard } from "../text/mod.ts";
import { commandPattern } from "./command_rules.ts";
import type { Call, Leaning } from "./types.ts";

type Matcher = (specifier: string, input: Call["input"]) => boolean;

/** A host name as a browser would look it up: lower case, punycode, no final dot. */
export function hostOf(url: string): string | undefined {
  const whole = url.includes("://") ? url : `https://${url}`;
  return URL.canParse(whole) ? new URL(whole).hostname.replaceAll("%2A", "*").replace(/\.$/, "") : undefined;
}

function matchesDomain(specifier: string, { url }: Call["input"]): boolean {
  if (!specifier.startsWith("domain:")) return false;
  const pattern = hostOf(specifier.slice("domain:".length).trim())?.split(".");
  const labels = hostOf(String(url))?.split(".");
  if (!pattern || !labels) return false;
  // Only a leading `*` may span dots.
  const extra = labels.length - pattern.length;
  return (extra === 0 || (extra > 0 && pattern[0] === "*")) &&
    pattern.every((label, index) => matchesWildcard(label, labels[index + extra]!));
}

function matchesSkill(specifier: string, { skill, args }: Call["input"]): boolean {
  const [pattern, name] = [specifier, String(skill)].map((text) => text.replace(/^\//, "")) as [string, string];
  return matchesWildcard(pattern, name) || commandPattern(pattern)(args ? `${name} ${args}` : name);
}

/** What providers add after a model's name: a date, a revision, a context size or a variant. */
const MODEL_SUFFIX = /(\[.*\]|#.*|:[a-z]+|@default|-latest|[-@]\d{8}|-v\d+(:\d+)?)$/;

/** A model's id as its words and numbers, so that `claude-opus-4.5` and `claude-opus-4-5@20251101` are one. */
function modelWords(id: string): string {
  let name = id.toLowerCase();
  for (let pass = 0; pass < 3; pass++) name = name.replace(MODEL_SUFFIX, "");
  return name.match(/[a-z*]+|[\d*]+/g)?.join("-") ?? "";
}

/** One word such as `opus` is a family. Anything longer is a model, under whatever prefix a provider gives it. */
function matchesModel(pattern: string, model: string): boolean {
  const words = modelWords(pattern);
  return matchesWildcard(/^[a-z]+$/.test(words) ? `*-${words}-*` : `*-${words}-`, `-${modelWords(model)}-`);
}

/** `Tool(field:value)`. In `Bash(timeout:*)` the colon belongs to the older prefix form. */
function matchesField(specifier: string, { tool, input }: Call): boolean {
  const [, field, value] = /^(\w+) *: *(.*)$/s.exec(specifier) ?? [];
  if (!field || !Object.hasOwn(input, field) || (tool === "Bash" && value === "*")) return false;
  if (!["string", "number", "boolean"].includes(typeof input[field])) return false;
  const given = String(input[field]);
  return matchesWildcard(value!, given) || (tool === "Agent" && field === "model" && matchesModel(value!, given));
}

const MATCHERS: ReadonlyMap<string, Matcher> = new Map<ToolName, Matcher>([
  ["WebFetch", matchesDomain],
  ["Skill", matchesSkill],
  ["Agent", (specifier, input) => matchesWildcard(specifier, String(input.subagent_type ?? DEFAULT_AGENT))],
]);

/** Whether a specifier that is neither a command nor a path covers a call. */
export function matchesSpecifier(specifier: string, call: Call, leaning: Leaning): boolean {
  return !!MATCHERS.get(call.tool)?.(specifier, call.input) ||
    (leaning === "restrict" && matchesField(specifier, call));
}
