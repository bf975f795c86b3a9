import { resolve } from "node:path";
import { type Concerned, eventSupport } from "../claude/mod.ts";
import { hookArgv, hookEnv, inheritedEnv, listLacking, matcherSelects, mayPostTo, pathsIn } from "../hooks/mod.ts";
import type { Env } from "../runtime/mod.ts";
import type { Handler, Hook, Setup } from "../setup/mod.ts";
import { doubt, dueTo, fault } from "./diagnostic.ts";
import { checkTrigger, matcherOf } from "./matchers.ts";
import { checkProgram, scriptText } from "./programs.ts";
import { checkShellLine, unsetVariable } from "./shell.ts";
import type { Examined, Explanation } from "./types.ts";

/** How a script exits with 2 or answers with a decision, in the common languages. */
const BLOCKS = /(exit\w*|return)\W{1,3}2\b|\bdecision\b/i;

/** The variables that a command hook gets. Those that differ from run to run have a stand-in value. */
function environmentOf(hook: Hook, examined: Examined): Env {
  const run = { session: "id", cwd: examined.setup.places.project };
  // Scripts test these two to see where they run, so reading them is no fault.
  return { CLAUDE_CODE_REMOTE: "", CLAUDE_ENV_FILE: "", ...hookEnv(hook, examined, run) };
}

function checkCommand(hook: Hook, handler: Extract<Handler, { type: "command" }>, examined: Examined): Explanation[] {
  const { runtime, setup: { places: { project } } } = examined;
  const env = environmentOf(hook, examined);
  if (!handler.args && handler.shell !== "powershell") return checkShellLine(runtime, handler.command, project, env);
  return [checkProgram(runtime, hookArgv(hook, handler, examined), project, env) ?? []].flat();
}

/** Why an http hook is never sent. */
export function checkUrl({ handler }: Hook, { settings }: Setup): Explanation[] {
  if (handler.type !== "http" || mayPostTo(handler.url, settings)) return [];
  return [dueTo("machine", fault("Its URL is not in allowedHttpHookUrls.", "Add it to that list."))];
}

function checkHeaders(handler: Extract<Handler, { type: "http" }>, examined: Examined): Explanation[] {
  const names = Object.values(handler.headers ?? {}).join(" ").match(/(?<=\$\{?)[A-Z_][A-Z\d_]*\b/g) ?? [];
  return [...new Set(names)].flatMap((name) => {
    const list = listLacking(name, handler, examined.setup.settings);
    if (!list) return inheritedEnv(examined)[name] === undefined ? unsetVariable(name, fault) : [];
    const found = fault(`Its headers may not read the variable ${name}.`, `Add it to "${list}".`);
    return list === "allowedEnvVars" ? found : dueTo("machine", found);
  });
}

/** A command hook's line, with the text of each script that it names. */
function sourceOf(hook: Hook, words: string[], examined: Examined): string {
  const { runtime, setup: { places } } = examined;
  const env = environmentOf(hook, examined);
  const filled = words.map((word) =>
    word.replace(/"?\$(?:\{(\w+)[^}]*\}|(\w+))("(?=\/))?/g, (_, braced, bare) => `"${env[braced ?? bare] ?? ""}`)
  );
  const paths = pathsIn(filled).map((path) => resolve(places.project, path.replace(/^~(?=\/)/, () => places.home)));
  return [...words, ...paths.map((path) => scriptText(runtime, path))].join("\n");
}

function isConcerned(hook: Hook, { blocking, mentions, selects }: Concerned, examined: Examined): boolean {
  const { handler } = hook;
  const matcher = matcherOf(hook);
  const matches = (name = "") => matcherSelects(matcher, { name });
  if (selects && matcher !== "any" && selects.absent.some(matches) && !matches(selects.standIn)) return true;
  if (!blocking && !mentions) return false;
  // What a server or a model will answer cannot be read here.
  if (handler.type !== "command") return true;
  const source = sourceOf(hook, [handler.command, ...handler.args ?? []], examined);
  if (mentions && source.includes(mentions)) return true;
  return !!blocking && !handler.async && !handler.asyncRewake && (!!hook.blockOnFailure || BLOCKS.test(source));
}

/** How the hook's event differs in the host, where that can matter to this hook. */
function checkDifference(hook: Hook, examined: Examined): Explanation[] {
  const support = eventSupport(examined.profile, hook.event);
  if (support?.level !== "differs" || support.concerns && !isConcerned(hook, support.concerns, examined)) return [];
  return [dueTo("host", doubt(support.note, "Check that the hook does not rely on more."))];
}

/** What stands between a hook and working as it does in Claude Code. */
export function checkHook(hook: Hook, examined: Examined): Explanation[] {
  const { handler } = hook;
  const trigger = checkTrigger(hook, examined);
  // It never runs in this host, so nothing else about it matters.
  if (trigger.length > 0 && trigger.every(({ dueTo }) => dueTo === "host")) return trigger;
  return [
    ...trigger,
    ...checkUrl(hook, examined.setup),
    ...handler.type === "command" ? checkCommand(hook, handler, examined) : [],
    ...handler.type === "http" ? checkHeaders(handler, examined) : [],
    ...checkDifference(hook, examined),
  ];
}
