/**
 * Notes what waits for trust, in words that show the user all that it would run.
 *
 * @module
 */
import { mcpToolName } from "../claude/mod.ts";
import { mentionsIn, proseOfPieces, splitPieces } from "../text/start.ts";
import { isInside, resolveWritten } from "./paths.ts";
import { realOr } from "./places.ts";
import type { Loading } from "./progress.ts";
import type { Handler, Skill, Waiting } from "./types.ts";
import { type Fields, fieldsOf, isScalar, isString, listOf, textMapOf } from "./values.ts";
import { fillVariables, pathVariables } from "./variables.ts";

/** Variables whose value says which program or code runs, or where it comes from. */
const CHOOSES_CODE =
  /^(LD|DYLD|GIT_CONFIG|BASH_FUNC|PYTHON|PERL|RUBY)|(^|_)(ENV|HOME|SHELL|EDITOR|VISUAL|PAGER|BROWSER|CC|PS4|SSH|DIFF)$|(PATH|DIR|OPTIONS|OPTS|FLAGS|COMMAND|CMD|ASKPASS|WRAPPER|PREFIX|CONFIG|SCRIPT|BIN|EXEC|OPEN|PROXY|REGISTRY|INDEX_URL)$/i;
const NAMES_SECRET = /(KEY|TOKEN|SECRET|PASSWORD|AUTH)$/i;

/**
 * Notes that something waits for trust. Each item is listed once, so that a count of the list is a count of items.
 * It gives `undefined`, to stand in for what is held back.
 */
export function hold({ waiting }: Pick<Loading, "waiting">, what: Omit<Waiting, "needs">): undefined {
  const last = waiting.at(-1);
  // Hooks are named for their event, so two of one name are two hooks.
  const isSame = last?.file === what.file && last.kind === what.kind && last.name === what.name && last.kind !== "hook";
  if (isSame) last.effect += `\n${what.effect}`;
  else waiting.push({ ...what, needs: "trust" });
}

/** A URL without the parts that carry credentials. */
function shownUrl(url: string): string {
  return url.replace(/[?#].*/s, "").replace(/^(\w*:?\/*)[^/]*@/, "$1");
}

/** An argument as a shell would need it, so that it is plain where each one ends. */
function shownWord(word: unknown): string {
  const text = String(word);
  return /^[^\s'"\\;&|<>()`]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/**
 * The entries of an `env`. A value is left out, as it may be a secret, unless it can decide what runs.
 *
 * @param commands The text of the commands that get it, which may run a variable's value.
 */
export function describeEnv(env: unknown, commands: string): string[] {
  const used = new Set(commands.match(/(?<=\$\{?)\w+/g));
  return Object.entries(textMapOf(env)).map(([name, value]) => {
    const isShown = CHOOSES_CODE.test(name) ||
      used.has(name) && (!NAMES_SECRET.test(name) || /[\s;|]|^\.{0,2}\//.test(value));
    return `${name}=${isShown ? shownWord(value) : "…"}`;
  });
}

/** What a handler runs, in full. */
export function describeHandler(handler: Handler): string {
  switch (handler.type) {
    case "command":
      return handler.args ? [handler.command, ...handler.args].map(shownWord).join(" ") : handler.command;
    case "http": {
      const variables = handler.allowedEnvVars?.map((name) => `$${name}`).join(", ");
      return `POST ${shownUrl(handler.url)}${variables ? ` with ${variables}` : ""}`;
    }
    case "mcp_tool":
      return `${mcpToolName(handler.server, handler.tool)}${handler.input ? ` ${JSON.stringify(handler.input)}` : ""}`;
    default:
      return `${handler.type}: ${handler.prompt}`;
  }
}

/** What the entry of a server would run, and which of the user's variables it would send away. */
export function describeServer({ command, args, cwd, url, env, headers, headersHelper, oauth }: Fields): string {
  const words = [...listOf(command), ...listOf(args)].filter(isScalar).map(shownWord);
  const program = [...describeEnv(env, words.join(" ")), ...words, ...isString(cwd) ? ["in", shownWord(cwd)] : []];
  if (!isString(url)) return program.join(" ");
  const sent = [url, ...Object.values({ ...textMapOf(oauth), ...textMapOf(headers) })].join(" ").match(/\$\{[\w.-]+/g);
  return [
    ...program,
    `connects to ${shownUrl(url)}`,
    ...Object.keys(fieldsOf(headers)).map((name) => `${name}=…`),
    ...sent ? ["with", [...new Set(sent)].map((start) => `${start}}`).join(", ")] : [],
    ...isString(headersHelper) ? [`\nfor its headers: ${headersHelper}`] : [],
  ].join(" ");
}

/** What a skill or a command would pre-approve, run, or read from outside the project. */
export function describePowers({ runtime, places }: Pick<Loading, "runtime" | "places">, skill: Skill): string[] {
  const pieces = /[!@]/.test(skill.body) ? splitPieces(skill.body) : [];
  const leavesProject = (mention: string) => {
    const path = resolveWritten(
      fillVariables(mention, pathVariables(skill, places.project)),
      places.project,
      places.home,
    );
    return !isInside(places.root, realOr(runtime, path));
  };
  return [
    ...skill.allowedTools.map(({ text }) => `allow ${text}`),
    ...pieces.flatMap((piece) => "shell" in piece ? `runs ${piece.shell}` : []),
    ...mentionsIn(proseOfPieces(pieces)).filter(leavesProject).map((mention) => `reads ${mention}`),
  ];
}
