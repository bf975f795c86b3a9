import {
  editedFiles,
  EITHER_LAYOUT,
  installedOpenCode,
  type InstallScope,
  planEntry,
  planTerminalEntry,
  projectFiles,
  projectScope,
  requireInside,
  requireRecent,
  userScope,
  writeProjectFiles,
  writeUserCopy,
} from "../../opencode/install/mod.ts";
import { shortener } from "../../report/mod.ts";
import { findProgram } from "../../runtime/mod.ts";
import { findPlaces, realOr } from "../../setup/mod.ts";
import { claudeMcp, commandLine, COMPANION, companionEntry, companionOwner, installedCommand } from "../claude.ts";
import { type CliCommand, type ExitCode, type Invocation, UsageError } from "../context.ts";

async function installCompanion(context: Invocation): Promise<ExitCode> {
  const { runtime, terminal } = context;
  const entry = companionEntry(context);
  const owner = companionOwner(context);
  if (owner === "other") {
    const line = commandLine(runtime, ["claude", "mcp", "remove", ...entry]);
    throw new Error(`Claude Code has another server named ${COMPANION}. Remove it, and run this again:\n  ${line}`);
  }
  writeUserCopy(context);
  if (owner) terminal.print(`Claude Code already has the companion, as ${COMPANION}. Its copy is up to date.`);
  else if (await claudeMcp(context, ["add", ...entry, "--", ...installedCommand(runtime), "mcp"])) {
    terminal.print(`Registered the companion with Claude Code, as ${COMPANION}. New sessions have its tools.`);
  }
  return 0;
}

/** The scope that the flags choose. */
export function chosenScope({ runtime, directory, flags }: Invocation, layout = EITHER_LAYOUT): InstallScope {
  if (!flags.project) return userScope(runtime, layout);
  const { root } = findPlaces(runtime, directory);
  if (root === realOr(runtime, runtime.home)) throw new UsageError("--project needs a project, not your home folder.");
  return projectScope(runtime, root, layout);
}

function writeProjectCopy(context: Invocation, copy: string): boolean {
  const files = projectFiles(context, copy);
  const [edited] = editedFiles(context.runtime, copy, files);
  if (edited) throw new Error(`${edited} is not as claude-bridge wrote it. Move it away. Nothing was changed.`);
  return writeProjectFiles(context.runtime, copy, files);
}

/** Copies the bridge to where it will stay, and names that copy in OpenCode's config. */
export const install: CliCommand = async (context) => {
  const { runtime, terminal: { print }, directory, flags } = context;
  const installed = await installedOpenCode(runtime);
  requireRecent(installed, "Nothing was changed.");
  if (flags.companion) return installCompanion(context);
  const scope = chosenScope(context, installed.kind === "found" ? installed.profile.config : EITHER_LAYOUT);
  const { root, copy } = scope;
  const edits = [planEntry(runtime, scope), planTerminalEntry(runtime, scope)];
  const isNew = edits.some(({ text }) => text !== undefined);
  if (root) requireInside(runtime, root, edits.map(({ file }) => file));

  const copied = root ? writeProjectCopy(context, copy) : writeUserCopy(context);
  for (const { file, text } of edits) {
    if (text !== undefined) runtime.fs.writeText(file, text, root && !runtime.fs.stat(file) ? { mode: 0o644 } : {});
  }

  const short = shortener({ project: directory, home: runtime.home });
  print(short(copied ? `Copied the bridge to ${copy}` : `The copy in ${copy} is up to date`) + ".");
  print(
    short(`${isNew ? "Registered it" : "It is already registered"} in ${edits.map(({ file }) => file).join(" and ")}.`),
  );
  if (root) print("Commit all three, and everyone who clones gets the bridge. Each of them decides on trust.");
  if (installed.kind === "missing") print("OpenCode was not found on the PATH. Both of its versions read that entry.");
  else if (installed.kind === "silent") {
    print(`${short(installed.program)} did not tell its version. Check that it runs.`);
  } else if (copied || isNew) print(`OpenCode ${installed.version} loads it at its next start.`);
  if (!root && !findProgram(runtime, "claude-bridge")) {
    print(
      `\nTo put the claude-bridge command on your PATH:\n  ${
        commandLine(runtime, ["npm", "install", "--global", copy])
      }`,
    );
  }
  print("\nNext, run claude-bridge doctor in a project.");
  return 0;
};
