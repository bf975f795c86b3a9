import { listedLine } from "../../catalogue/mod.ts";
import { withholds } from "../session/grants.ts";
import type { BridgeState, Session } from "../session/state.ts";
import { type Findable, loadTools, shelfOf } from "./shelf.ts";

const USUAL_RESULTS = 5;
const LONGEST_QUERY = 10_000;
const SELECT = /^select:/i;
/** What stands around a word in a sentence, and the mark of a required one. */
const PUNCTUATION = /^[+'(]+|[').;:!?]{1,3}$/g;
/** What a word of the query earns, by where it is found. */
const POINTS = { wordOfName: 12, inName: 6, wordOfDescription: 2 };

/** The words of a text, in lower case. `getIssue`, `get_issue` and `get-issue` are all two. */
const wordsIn = (text: string): string[] =>
  text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/** A query without quotes, and with `a_{b,c}`, the form in which tools are listed, as `a_b,a_c`. */
const spelledOut = (query: string): string =>
  query.replace(/["`]/g, "").replace(
    /(?<![\w-])([\w-]*)\{([^{}]*)\}/g,
    (_, start: string, ends: string) => ends.split(",").map((end) => start + end.trim()).join(","),
  ).trim();

/** Whether a word stands in a text by itself. Scripts that put no spaces between words match anywhere. */
function hasWord(text: string, word: string): boolean {
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
    if (!/[a-z\d]/.test((text[at - 1] ?? "") + (text[at + word.length] ?? ""))) return true;
  }
  return false;
}

/** The items that a name means: by any of their whole names, or else by a tool's own name without its server's. */
function named<Item extends Findable>(items: Item[], wanted: string): Item[] {
  const whole = items.filter(({ name, calledAs }) =>
    name === wanted || calledAs === wanted || name.replace(/^mcp__(.+?)__/, "$1_") === wanted
  );
  return whole.length > 0 ? whole : items.filter(({ name }) => name.endsWith(`__${wanted}`));
}

/** The items that answer some words, the best first. */
function ranked<Item extends Findable>(items: Item[], query: string): Item[] {
  const lower = query.toLowerCase();
  const exact = items.filter(({ name, calledAs }) => name.toLowerCase() === lower || calledAs.toLowerCase() === lower);
  if (exact.length > 0) return exact;
  const prefixed = lower.startsWith("mcp__") ? items.filter(({ name }) => name.toLowerCase().startsWith(lower)) : [];
  if (prefixed.length > 0) return prefixed;

  const terms = [...new Set(lower.split(/[\s,]+/))]
    .map((term) => ({ word: term.replace(PUNCTUATION, ""), required: term.startsWith("+") })).filter(({ word }) =>
      word
    );
  return items.map((item) => {
    const name = item.name.replace(/^mcp__/, "");
    const words = wordsIn(name);
    const [names, description] = [`${name} ${item.calledAs}`.toLowerCase(), item.description.toLowerCase()];
    let score = 0;
    for (const { word, required } of terms) {
      const points = (words.includes(word) ? POINTS.wordOfName : names.includes(word) ? POINTS.inName : 0) +
        (hasWord(description, word) ? POINTS.wordOfDescription : 0);
      if (required && points === 0) return { item, score: 0 };
      score += points;
    }
    return { item, score };
  }).filter(({ score }) => score > 0).sort((a, b) => b.score - a.score).map(({ item }) => item);
}

/** What a call finds. As in Claude Code, `select:` has no limit, and also answers for tools that never waited. */
function find({ query, max_results }: Record<string, unknown>, bridge: BridgeState, session: Session) {
  if (typeof query !== "string" || query.length > LONGEST_QUERY) {
    throw new Error(`"query" must be a text of at most ${LONGEST_QUERY} characters: "select:a,b", or keywords.`);
  }
  const most = Number(max_results ?? USUAL_RESULTS);
  if (!(most >= 1)) throw new Error('"max_results" must be a number from 1 up.');
  const shelf = shelfOf(bridge, session);
  const all = [...shelf.tools.values()].filter(({ deferred, waits }) => deferred || !waits);
  const deferred = all.filter((tool) => tool.deferred);
  const text = spelledOut(query);
  const names = SELECT.test(text) ? text.replace(SELECT, "").split(/[\s,]+/).filter(Boolean) : undefined;
  function among<Item extends Findable>(selectable: Item[], searchable: Item[]): Item[] {
    if (!names) return ranked(searchable, text).slice(0, most);
    return [...new Set(names.flatMap((name) => named(selectable, name)))];
  }
  // A skill that was loaded earlier in this reply may have taken a tool away.
  const tools = among(all, deferred).filter(({ name }) => !withholds(bridge, session, name));
  return { tools, skills: among(shelf.skills, shelf.skills), total: deferred.length };
}

/** Loads the tools that a query finds, and says what they and the skills found are called. */
export function answerSearch(input: Record<string, unknown>, bridge: BridgeState, session: Session): string {
  const { tools, skills } = find(input, bridge, session);
  // The best match is loaded last, so it is the last to give way to a provider's limit.
  loadTools(bridge, session, tools.filter(({ deferred }) => deferred).map(({ name }) => name).reverse());
  const skillLines = skills.map(({ calledAs, description }) => listedLine(calledAs, description));
  return [
    ...tools.length > 0 ? [`You can now call: ${tools.map(({ calledAs }) => calledAs).join(", ")}`] : [],
    ...skills.length > 0 ? [`Skills to load with the skill tool:\n${skillLines.join("\n")}`] : [],
  ].join("\n\n") || "No matching deferred tools or skills found.";
}

/** The call's `tool_response`, as Claude Code gives it. */
export function searchResponse(input: Record<string, unknown>, bridge: BridgeState, session: Session): object {
  const { tools, total } = find(input, bridge, session);
  return { matches: tools.map(({ name }) => name), query: input.query, total_deferred_tools: total };
}
