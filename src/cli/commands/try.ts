import { resolve } from "node:path";
import { combine, type Ruling } from "../../bridge/guards/ruling.ts";
import { claudeAgentName } from "../../catalogue/catalogue.ts";
import type { Loaded } from "../../catalogue/catalogue.ts";
import { collectSecrets, withoutSecrets } from "../../runtime/secrets.ts";
import { inheritedEnv } from "../../hooks/mod.ts";
import { fireHooks, type HookRun, type Payload, summarizeRun, type Verdict } from "../../hooks/mod.ts";
import { eventSupport } from "../../claude/mod.ts";
import { checkTrigger, isFixable } from "../../report/mod.ts";
import { counted } from "../../text/plural.ts";
import { hookTitle, hookTrigger, shortener } from "../../report/words.ts";
import { type Call, policyOf } from "../../permissions/mod.ts";
import type { Env } from "../../runtime/ports.ts";
import { fieldsOf, isString } from "../../setup/values.ts";
import type { Command, Context } from "../context.ts";
import { ownPolicy } from "../../opencode/install/policy.ts";
import { loadAs, type Survey, surveyOpenCode, trustOf } from "../../opencode/install/survey.ts";
import { OPENCODE_1 } from "../../opencode/profile.ts";
import { readTrial, type Trial } from "../trial.ts";

const LONGEST_ANSWER = 2000;
const COLOURS = { deny: "red", block: "red", ask: "yellow", allow: "green" } as const;

/** One `try` in progress. */
interface Attempt extends Context, Loaded, Trial {
  survey: Survey;
  signal: AbortSignal;
  /** Prints a line without its secrets. */
  say(text: string): void;
  runs: HookRun[];
}

function showRun({ say, runs }: Attempt, run: HookRun): void {
  runs.push(run);
  const { block, question, halt, context, notices, updatedInput, updatedOutput } = run.verdict;
  say(`  ${hookTitle(run.hook)}  ${run.hook.file}`);
  say(`    ${summarizeRun(run)}, ${run.ms} ms`);
  const rewrites = [updatedInput, updatedOutput].map((value) => JSON.stringify(value));
  for (const text of [block, question, halt, ...rewrites, ...context, ...notices].filter(isString)) {
    const shown = text.length > LONGEST_ANSWER ? `${text.slice(0, LONGEST_ANSWER)}…` : text;
    for (const line of shown.split(/\r?\n/).filter(Boolean)) say(`    > ${line}`);
  }
}

/** Fires an event, and shows each hook's answer. Those in the background are waited for, but decide nothing. */
async function fire(attempt: Attempt, payload: Payload): Promise<Verdict> {
  const { runtime, setup, aliases, signal, say } = attempt;
  const later: HookRun[] = [];
  let heard = () => {};
  const onLater = (run: HookRun) => (later.push(run), heard());
  const { runs, verdict } = await fireHooks(runtime, setup, payload, { aliases, signal, onLater });
  while (later.length < runs.filter(({ background }) => background).length) {
    await new Promise<void>((resolve) => heard = resolve);
  }
  if (signal.aborted) throw new Error("Interrupted.");
  say(`${payload.hook_event_name} hooks:${runs.length > 0 ? "" : " none match"}`);
  const finished = [...runs.filter(({ background }) => !background), ...later];
  for (const run of finished.sort((a, b) => setup.hooks.indexOf(a.hook) - setup.hooks.indexOf(b.hook))) {
    showRun(attempt, run);
  }
  return verdict;
}

/** Takes a call through hooks, rules and OpenCode's own policy, in the plugin's order. */
async function judgeCall(attempt: Attempt): Promise<Ruling> {
  const { runtime, setup: { permissions, places }, payload, survey, say } = attempt;
  const callWith = (given: unknown): Call => {
    const input = { ...fieldsOf(given) };
    if (isString(input.file_path)) input.file_path = resolve(places.project, input.file_path);
    if (isString(input.subagent_type)) input.subagent_type = claudeAgentName(attempt.catalogue, input.subagent_type);
    return { tool: String(payload.tool_name), input };
  };
  const verdict = await fire(attempt, payload);
  const call = callWith(verdict.updatedInput ?? payload.tool_input);
  const policy = policyOf(runtime, attempt.setup);
  const decision = policy.decide(call);
  const matching = (["deny", "ask", "allow"] as const).flatMap((list) =>
    permissions[list].filter((rule) => decision.rules.includes(rule) || policy.matches(rule, call))
      .map(({ text, file }) => `  ${list} ${text}  ${file}`)
  );
  say(`Rules${verdict.updatedInput ? ", on the new input" : ""}:${matching.length > 0 ? "" : " none match"}`);
  matching.forEach(say);

  const ruling = combine(decision, verdict);
  if (ruling.effect === "deny" || ruling.effect === "ask" && permissions.defaultMode === "dontAsk") {
    return { ...ruling, effect: "deny" };
  }
  const own = await ownPolicy({ ...attempt, policy }, survey.configs, call);
  if (own === "deny") return { effect: "deny", reason: "OpenCode's own permissions deny this call." };
  const reason = own === "ask"
    ? "No rule or hook decides, and OpenCode's own permissions ask."
    : "No rule or hook decides, so OpenCode runs it. OpenCode 1 asks first if it leaves the project.";
  const standing = ruling.effect === "none" ? { effect: own, reason } : ruling;
  const isHeard = attempt.setup.hooks.some(({ event }) => event === "PermissionRequest");
  if (standing.effect !== "ask" || verdict.permission === "ask" || !isHeard) return standing;

  const request = { tool_input: call.input, permission_suggestions: [] };
  const answer = await fire(attempt, { ...payload, ...request, hook_event_name: "PermissionRequest" });
  if (answer.block !== undefined) return { effect: "deny", reason: answer.block };
  if (answer.permission !== "allow") return standing;
  const again = policy.decide(callWith(answer.updatedInput ?? call.input));
  return again.effect === "deny" && !again.byMode ? again : { effect: "allow", reason: "A hook approved it." };
}

async function judgeEvent(attempt: Attempt): Promise<{ effect: keyof typeof COLOURS | "none"; reason: string }> {
  const { block, halt, permission } = await fire(attempt, attempt.payload);
  if (block !== undefined) return { effect: "block", reason: block };
  const reason = halt !== undefined ? "A hook ends the turn." : permission ? "A hook says so." : "Nothing is blocked.";
  return { effect: permission ?? "none", reason };
}

/** Why hooks and rules that might have had a say had none. */
function silenced(attempt: Attempt): Set<string> {
  const { setup: { diagnostics, hooks }, payload: { hook_event_name: event }, runs } = attempt;
  const passedOver = hooks.filter((hook) => hook.event === event && !runs.some((run) => run.hook === hook));
  return new Set([
    ...diagnostics.filter(({ unguarded, kind, name }) => unguarded || kind === "hook" && name === event)
      .map(({ file, name, cause, remedy }) => `${file}: ${name ? `${name}: ` : ""}${cause} ${remedy}`),
    ...passedOver.flatMap((hook) =>
      checkTrigger(hook, { ...attempt, profile: OPENCODE_1 }).filter(isFixable)
        .map(({ cause, remedy }) => `${hook.file}: ${hookTrigger(hook)}: ${cause} ${remedy}`)
    ),
  ]);
}

/** The values of the variables that are named like secrets, which a hook may well print. */
function secretValues(env: Env): string[] {
  return Object.entries(env).flatMap(([name, value]) =>
    value && withoutSecrets(`${name}=x`) !== `${name}=x` ? value : []
  );
}

/** Runs the hooks of a call or an event, never the tool, and prints the verdict. */
export const tryOut: Command = async (context) => {
  const { runtime, terminal, directory, style } = context;
  const survey = surveyOpenCode(runtime, directory);
  const trial = await readTrial(context, survey.places);
  // OpenCode would run a repository's own plugins unasked. This command must not.
  const { trusted } = trustOf(runtime, survey.places);
  const loaded = loadAs(runtime, survey, survey.registered.filter(({ project }) => trusted || !project));
  const short = shortener(survey.places);
  const { redact } = collectSecrets(secretValues(inheritedEnv({ runtime, ...loaded })));
  const clean = (text: string) => short(withoutSecrets(redact(text)));
  const say = (text: string) => terminal.print(clean(text));
  const attempt: Attempt = { ...context, ...loaded, ...trial, survey, signal: terminal.interruption(), say, runs: [] };

  const event = trial.payload.hook_event_name;
  const { effect, reason } = await (event === "PreToolUse" ? judgeCall(attempt) : judgeEvent(attempt));
  const word = effect === "none" ? "go on" : style(COLOURS[effect], effect);
  terminal.print(`\nVerdict: ${word}. ${clean(reason.slice(0, LONGEST_ANSWER).split("\n")[0]!)}`);

  const held = loaded.setup.waiting.filter(({ kind, name }) =>
    kind === "hook" ? name === event : kind === "rule" && event === "PreToolUse"
  );
  const never = eventSupport(OPENCODE_1, event);
  const counts = [["hook", "hook"], ["rule", "allow rule"]].flatMap(([kind, noun]) => {
    const { length } = held.filter((each) => each.kind === kind);
    return length > 0 ? counted(length, noun!) : [];
  });
  if (held.length > 0) {
    say(`This folder is not trusted, which leaves out ${counts.join(" and ")}. Run claude-bridge trust.`);
  }
  for (const line of silenced(attempt)) say(line);
  if (never?.level === "none") say(`${event} never fires. ${never.note}`);
  if (survey.registered.length === 0) say("OpenCode does not load the bridge yet. Run claude-bridge install.");
  const isClear = !/deny|block/.test(effect) && !attempt.runs.some(({ failure }) => failure);
  return isClear && !held.some(({ kind }) => kind === "hook") ? 0 : 1;
};
