import type { Step } from "../../bridge/mod.ts";
import { claudeAgentName, type Folder, type Loaded } from "../../catalogue/mod.ts";
import { eventSupport } from "../../claude/mod.ts";
import { fireHooks, type HookRun, inheritedEnv, summarizeRun } from "../../hooks/mod.ts";
import { loadAs, type Survey, surveyOpenCode, trustOf } from "../../opencode/install/mod.ts";
import { OPENCODE_1, type OpenCodeProfile, rulesOfConfig } from "../../opencode/mod.ts";
import { type OfflineVerdict, openOffline } from "../../opencode/offline.ts";
import { policyOf } from "../../permissions/mod.ts";
import { checkTrigger, describeDiagnostic, hookTitle, hookTrigger, isFixable, shortener } from "../../report/mod.ts";
import { collectSecrets, type Env, withoutSecrets } from "../../runtime/mod.ts";
import { fieldsOf, isString } from "../../setup/mod.ts";
import { counted } from "../../text/mod.ts";
import type { CliCommand, Invocation } from "../context.ts";
import { judgedFor } from "../opencode.ts";
import { readTrial, type Trial } from "../try_arguments.ts";

const LONGEST_ANSWER = 2000;
const COLOURS = { deny: "red", block: "red", ask: "yellow", allow: "green" } as const;

/** One `try` in progress. */
interface Attempt extends Invocation, Loaded, Trial {
  profile: OpenCodeProfile;
  survey: Survey;
  folder: Folder;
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

/** Collects the steps of a decision. Hooks in the background are waited for, but decide nothing. */
function createRecorder(): { observe(step: Step): void; finished(): Promise<Step[]> } {
  const steps: Step[] = [];
  let heard = () => {};
  const isWaiting = () =>
    steps.flatMap((step) => step.kind === "hooks" ? step.runs.filter(({ background }) => background) : []).length >
      steps.filter(({ kind }) => kind === "background hook").length;
  return {
    observe: (step) => (steps.push(step), heard()),
    async finished() {
      while (isWaiting()) await new Promise<void>((resolve) => heard = resolve);
      return steps;
    },
  };
}

function showHooks(attempt: Attempt, steps: Step[], event: string): void {
  const { setup: { hooks }, say } = attempt;
  const runs = steps.flatMap((step) =>
    step.kind === "hooks" ? step.runs.filter(({ background }) => !background) : "run" in step ? step.run : []
  ).filter(({ hook }) => hook.event === event);
  say(`${event} hooks:${runs.length > 0 ? "" : " none match"}`);
  for (const run of runs.sort((a, b) => hooks.indexOf(a.hook) - hooks.indexOf(b.hook))) showRun(attempt, run);
}

function showRules({ runtime, setup, say }: Attempt, { call, rewritten, decision }: Step & { kind: "rules" }): void {
  const policy = policyOf(runtime, setup);
  const matching = (["deny", "ask", "allow"] as const).flatMap((list) =>
    setup.permissions[list].filter((rule) => decision.rules.includes(rule) || policy.matches(rule, call))
      .map(({ text, file }) => `  ${list} ${text}  ${file}`)
  );
  say(`Rules${rewritten ? ", on the new input" : ""}:${matching.length > 0 ? "" : " none match"}`);
  matching.forEach(say);
}

/** Puts a call to the same bridge that the plugin runs, and shows the steps that it took. */
async function judgeCall(attempt: Attempt): Promise<OfflineVerdict> {
  const { folder, survey, catalogue, signal, payload } = attempt;
  const { tool_name: tool, tool_input: given, hook_event_name: _, permission_mode: __, ...fields } = payload;
  const input = { ...fieldsOf(given) };
  if (isString(input.subagent_type)) input.subagent_type = claudeAgentName(catalogue, input.subagent_type);
  const recorder = createRecorder();
  const own = survey.configs.flatMap(({ values }) => rulesOfConfig(values));
  const offline = openOffline(folder, own, { profile: attempt.profile, observe: recorder.observe });
  signal.addEventListener("abort", offline.close);
  try {
    const verdict = await offline.judge({ tool: String(tool), input }, fields);
    const steps = await recorder.finished();
    if (signal.aborted) throw new Error("Interrupted.");
    for (const step of steps) {
      if (step.kind === "rules") {
        showHooks(attempt, steps, "PreToolUse");
        showRules(attempt, step);
      } else if (step.kind === "hooks" && step.event !== "PreToolUse") showHooks(attempt, steps, step.event);
    }
    return verdict;
  } finally {
    await offline.close();
  }
}

async function judgeEvent(attempt: Attempt): Promise<{ effect: keyof typeof COLOURS | "none"; reason: string }> {
  const { runtime, setup, payload, aliases, signal } = attempt;
  const { observe, finished } = createRecorder();
  const onLater = (run: HookRun) => observe({ kind: "background hook", run });
  const { runs, verdict: { block, halt, permission } } = await fireHooks(runtime, setup, payload, {
    aliases,
    signal,
    onLater,
  });
  observe({ kind: "hooks", event: payload.hook_event_name, runs });
  const steps = await finished();
  if (signal.aborted) throw new Error("Interrupted.");
  showHooks(attempt, steps, payload.hook_event_name);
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
      .map(describeDiagnostic),
    ...passedOver.flatMap((hook) =>
      checkTrigger(hook, attempt).filter(isFixable)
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
export const tryOut: CliCommand = async (context) => {
  const { runtime, terminal, directory, style } = context;
  const profile = (await judgedFor(context))?.profile ?? OPENCODE_1;
  const survey = surveyOpenCode(runtime, directory, profile);
  const trial = await readTrial(context, survey.places, profile);
  // OpenCode would run a repository's own plugins unasked. This command must not.
  const { trusted } = trustOf(runtime, survey.places);
  // What the log would say of a failing hook is shown with its run.
  const quiet = { ...runtime, log() {} };
  const folder = loadAs(quiet, survey, survey.registered.filter(({ project }) => trusted || !project));
  const { loaded } = folder;
  const short = shortener(survey.places);
  const { redact } = collectSecrets(secretValues(inheritedEnv({ runtime, ...loaded })));
  const clean = (text: string) => short(withoutSecrets(redact(text)));
  const say = (text: string) => terminal.print(clean(text));
  const attempt: Attempt = {
    ...context,
    ...loaded,
    ...trial,
    profile,
    survey,
    folder,
    signal: terminal.interruption(),
    say,
    runs: [],
  };

  const event = trial.payload.hook_event_name;
  const { effect, reason } = await (event === "PreToolUse" ? judgeCall(attempt) : judgeEvent(attempt));
  const word = effect === "none" ? "go on" : style(COLOURS[effect], effect);
  terminal.print(`\nVerdict: ${word}. ${clean(reason.slice(0, LONGEST_ANSWER).split("\n")[0]!)}`);

  const held = loaded.setup.waiting.filter(({ kind, name }) =>
    kind === "hook" ? name === event : kind === "rule" && event === "PreToolUse"
  );
  const never = eventSupport(profile, event);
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
