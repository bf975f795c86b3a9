import { findProgram } from "../../runtime/programs.ts";
import { shortener } from "../../report/words.ts";
import { claudeMcp, commandLine, COMPANION, companionEntry, companionOwner, installedCommand } from "../claude.ts";
import type { Command, Context, ExitCode } from "../context.ts";
import { writeUserCopy } from "../../opencode/install/copy.ts";
import { requireSound, textToEdit, withPlugin, withSpecifier } from "../../opencode/install/edit.ts";
import { entriesOf, isBridge } from "../../opencode/install/entries.ts";
import { editedFiles, projectFiles, requireInside, writeProjectFiles } from "../../opencode/install/project_copy.ts";
import { type Scope, scopeOf } from "../../opencode/install/scope.ts";
import { installedVersion } from "../../opencode/install/version.ts";

async function installCompanion(context: Context): Promise<ExitCode> {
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

/** The config to change, and its new text unless it is right already. */
function plannedConfig({ runtime }: Context, scope: Scope, version?: 1 | 2): { file: string; text?: string } {
  const { configs, root } = scope;
  requireSound(configs);
  // Of the user's files, OpenCode 1 takes only the last list, so starting another would switch their plugins off.
  const listing = configs.findLast(({ values }) => values.plugin);
  const candidates = root || version === 2 || !listing ? configs : [listing];
  for (const config of candidates) {
    const { file } = config;
    const entry = entriesOf(config, version).find((each) => isBridge(runtime, each));
    if (!entry) continue;
    if (entry.path === scope.copy) return { file };
    return { file, text: withSpecifier(textToEdit(runtime, file), entry.specifierAt, scope.specifierIn(file)) };
  }
  const file = (listing ?? configs.findLast(({ file }) => !file.endsWith("config.json")))?.file ?? scope.fresh;
  return { file, text: withPlugin(textToEdit(runtime, file), scope.specifierIn(file)) };
}

function writeProjectCopy(context: Context, copy: string): boolean {
  const files = projectFiles(context, copy);
  const [edited] = editedFiles(context.runtime, copy, files);
  if (edited) throw new Error(`${edited} is not as claude-bridge wrote it. Move it away. Nothing was changed.`);
  return writeProjectFiles(context.runtime, copy, files);
}

/** Copies the bridge to where it will stay, and names that copy in OpenCode's config. */
export const install: Command = async (context) => {
  const { runtime, terminal: { print }, directory, flags } = context;
  if (flags.companion) return installCompanion(context);
  const version = await installedVersion(runtime);
  const scope = scopeOf(context, version?.major);
  const { root, copy } = scope;
  const { file, text } = plannedConfig(context, scope, version?.major);
  if (root) requireInside(runtime, root, [file]);

  const copied = root ? writeProjectCopy(context, copy) : writeUserCopy(context);
  if (text !== undefined) runtime.fs.writeText(file, text, root && !runtime.fs.stat(file) ? { mode: 0o644 } : {});

  const short = shortener({ project: directory, home: runtime.home });
  print(short(copied ? `Copied the bridge to ${copy}` : `The copy in ${copy} is up to date`) + ".");
  print(short(`${text === undefined ? "It is already registered" : "Registered it"} in ${file}.`));
  if (root) print("Commit both, and everyone who clones gets the bridge. Each of them decides on trust.");
  if (!version) print("OpenCode was not found on the PATH. Both of its versions read that entry.");
  else if (copied || text) print(`OpenCode ${version.text} loads it at its next start.`);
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
