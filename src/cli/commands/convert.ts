import { basename, dirname, join, sep } from "node:path";
import { createCatalogue, loadRegistered } from "../../catalogue/mod.ts";
import {
  editedFiles,
  type FileTexts,
  pluginFiles,
  projectCopy,
  projectFiles,
  wasWritten,
  writeProjectFiles,
} from "../../opencode/install/mod.ts";
import { OPENCODE_1 } from "../../opencode/mod.ts";
import { createReport, hookTitle, shortener } from "../../report/mod.ts";
import { findProgram, type Runtime } from "../../runtime/mod.ts";
import { describeHandler, kindAt, type Setup } from "../../setup/mod.ts";
import type { CliCommand } from "../context.ts";
import { pluginText, readmeText } from "../converted.ts";

/** A clone may have another name, so an earlier plugin file keeps its own. */
function pluginPath(runtime: Runtime, { places }: Setup, top: string): string {
  const earlier = pluginFiles(runtime, top, true).find(({ registration }) => registration === "repository");
  const name = basename(places.checkout).replace(/[^\p{L}\p{N}_-]+/gu, "-").replace(/^-+|-+$/g, "") || "repository";
  return earlier?.file ?? join(top, kindAt(runtime, join(top, "plugin")) ? "plugin" : "plugins", `${name}-hooks.ts`);
}

/** What will keep a hook from working here, or for a teammate. */
function hookProblems(runtime: Runtime, setup: Setup): string[] {
  const { project, home } = setup.places;
  const { items } = createReport({ runtime, setup, catalogue: createCatalogue(setup), profile: OPENCODE_1 });
  const isTied = (command: string) => [project, home].some((folder) => command.includes(folder + sep));
  return [
    ...items.flatMap(({ name, diagnostics }) =>
      diagnostics.filter(({ severity }) => severity === "error").map(({ cause, remedy }) =>
        `${name}: ${cause} ${remedy}`
      )
    ),
    ...setup.hooks.filter(({ scope, handler }) => scope === "project" && isTied(describeHandler(handler)))
      .map((hook) => `${hookTitle(hook)}: It names a path of this machine. Start it with "$CLAUDE_PROJECT_DIR".`),
  ];
}

async function ignoredByGit(runtime: Runtime, cwd: string, files: string[]): Promise<string[]> {
  const git = findProgram(runtime, "git");
  if (!git) return [];
  const argv = [git, "-c", "core.fsmonitor=", "check-ignore", "-z", "--stdin"];
  const { stdout } = await runtime.spawn({ argv, cwd, env: runtime.env, stdin: files.join("\0"), timeout: 10_000 });
  return stdout.split("\0").filter(Boolean).map((file) => `Git ignores ${file}, so clones lack it. Change .gitignore.`);
}

/** Writes a plugin, with its engine and a README, that runs the repository's hooks for everyone who clones it. */
export const convert: CliCommand = async (context) => {
  const { runtime, terminal: { print }, directory, flags, style } = context;
  const setup = loadRegistered(runtime, directory, ["repository"]);
  const { project } = setup.places;
  const short = shortener(setup.places);
  const hooks = setup.hooks.filter(({ scope }) => scope === "project");
  if (hooks.length === 0) {
    const causes = new Set(setup.diagnostics.map(({ cause, remedy }) => `\n  ${short(`${cause} ${remedy}`)}`));
    const remedy = [...causes].join("") || " Run this in the folder that has that file.";
    throw new Error(`There are no hooks to convert in .claude/settings.json.${remedy}`);
  }

  const copy = projectCopy(project);
  const plugin = pluginPath(runtime, setup, dirname(copy));
  const usual = join(dirname(plugin), "README.md");
  const isAnothers = kindAt(runtime, usual) && !wasWritten(runtime, copy, usual);
  const readme = isAnothers ? plugin.replace(/\.[jt]s$/, ".README.md") : usual;
  const files: FileTexts = new Map([
    ...projectFiles(context, copy),
    [readme, readmeText(basename(plugin), hooks, short)],
    [plugin, pluginText(hooks, short)],
  ]);
  const edited = editedFiles(runtime, copy, files);
  if (edited.length > 0 && !flags.force) {
    throw new Error(short(`Edited by hand: ${edited.join(", ")}. Pass --force to overwrite. Nothing was changed.`));
  }
  const changed = writeProjectFiles(runtime, copy, files);

  print("Hooks in .claude/settings.json:");
  for (const hook of hooks) print(`  ${short(hookTitle(hook))}`);
  if (hooks.length < setup.hooks.length) print("Those in settings.local.json run too, but only where that file is.");
  print(`\n${changed ? "Wrote" : "Up to date"}:`);
  for (const path of [plugin, readme, copy + sep]) print(`  ${short(path)}`);
  const ignored = await ignoredByGit(runtime, project, [plugin, join(copy, "index.js"), hooks[0]!.file]);
  const problems = [...hookProblems(runtime, setup), ...ignored];
  print("\nCommit these, and the hooks run in OpenCode 1 and 2 for everyone who clones.");
  if (problems.length > 0) print(`\n${style("red", "But first:")}`);
  for (const problem of problems) print(`  ${short(problem)}`);
  return problems.length > 0 ? 1 : 0;
};
