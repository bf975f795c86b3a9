import { dirname, join } from "node:path";
import { storePath } from "../../companion/mod.ts";
import { sessionsFolder } from "../../hooks/mod.ts";
import {
  type InstallScope,
  planRemoval,
  pluginFiles,
  requireInside,
  surveyOpenCode,
  userCopy,
  wasWritten,
} from "../../opencode/install/mod.ts";
import { shortener } from "../../report/mod.ts";
import { claudeMcp, claudeUsesCopy, COMPANION, companionEntry, companionOwner } from "../claude.ts";
import type { CliCommand, Invocation } from "../context.ts";
import { chosenScope } from "./install.ts";

/** Takes the bridge out of a scope's configs, and gives those that had it. */
function unregister({ runtime }: Invocation, scope: InstallScope): string[] {
  const { root, copy } = scope;
  const edits = planRemoval(runtime, scope);
  if (root) requireInside(runtime, root, [copy, ...edits.map(({ file }) => file)]);
  for (const { file, rest } of edits) {
    if (rest === undefined) runtime.fs.remove(file);
    else runtime.fs.writeText(file, rest);
  }
  return edits.map(({ file }) => file);
}

async function unregisterCompanion(context: Invocation): Promise<void> {
  const { print } = context.terminal;
  if (companionOwner(context) !== "ours") print("Claude Code does not have the companion.");
  else if (await claudeMcp(context, ["remove", ...companionEntry(context)])) {
    print(`Removed ${COMPANION} from Claude Code.`);
  }
}

/** Says where copies of conversations remain. They are the user's to delete. */
function keptConversations({ runtime }: Invocation): string[] {
  const folders = {
    [sessionsFolder(runtime)]: "transcripts for hooks and the status line",
    [storePath(runtime, "sessions")]: "the companion's consultations",
    [storePath(runtime, "ended")]: "the companion's ended consultations",
  };
  const kept = Object.entries(folders).filter(([folder]) =>
    runtime.fs.stat(folder)?.kind === "directory" && runtime.fs.list(folder).length > 0
  );
  if (kept.length === 0) return [];
  return [
    "",
    "Copies of conversations remain in these folders, which you may delete:",
    ...kept.map(([folder, what]) => `  ${folder}  (${what})`),
  ];
}

/** Removes the bridge's entry, and its copy unless something else uses that. */
export const uninstall: CliCommand = async (context) => {
  const { runtime, terminal, directory, flags } = context;
  const short = shortener({ project: directory, home: runtime.home });
  const say = (text: string) => terminal.print(short(text));
  const scope = flags.companion ? undefined : chosenScope(context);
  const changed = scope ? unregister(context, scope) : await unregisterCompanion(context);
  for (const file of changed ?? []) say(`Removed the bridge from ${file}.`);
  if (changed?.length === 0) {
    say(`The bridge is not registered in ${scope?.root ? "this repository's" : "your"} config.`);
  }

  const copy = scope?.copy ?? userCopy(runtime);
  const { registered } = surveyOpenCode(runtime, directory);
  const user = registered.find(({ path }) => path === copy)?.file ??
    (scope?.root ? pluginFiles(runtime, dirname(copy), true)[0]?.file : claudeUsesCopy(context) && "Claude Code");
  if (scope?.root ? wasWritten(runtime, copy, join(copy, "index.js")) : runtime.fs.stat(copy)) {
    if (!user) runtime.fs.remove(copy);
    say(user ? `Kept ${copy}, which ${user} uses.` : `Removed ${copy}.`);
  }
  for (const { file } of scope ? registered : []) say(`OpenCode still loads it here through ${file}.`);
  if (changed?.length) say("Restart any OpenCode that is running.");
  keptConversations(context).forEach(say);
  return 0;
};
