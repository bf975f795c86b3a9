import { readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { layOut, removeFolder, writeFile } from "../../scripts/harness/mod.ts";
import { run } from "../../src/cli/run.ts";
import { createRuntime } from "../../src/runtime/system.ts";

const BUILD = {
  "package.json": { name: "@scope/claude-bridge" },
  "LICENSE": "MIT",
  "THIRD_PARTY_NOTICES.md": "None",
  "index.js": 'export * from "./plugin/chunk-1.js";',
  "plugin/chunk-1.js": "export default 1;",
  "tui.js": "export default 2;",
  "outdated.js": "export default 3;",
  "cli.js": "#!/usr/bin/env node\n",
  "cli/chunk-1.js": "",
};

/** These figures count the characters of paths, so they differ from one machine to the next. */
const WEIGHT = /^Each request carries .*\n( *[\d,]+ {2}.*\n)+/m;

const roots = [];
process.on("exit", () => roots.forEach(removeFolder));

export const CONFIG = "~/.config/opencode/opencode.json";
/** A config that loads the bridge. */
export const REGISTERED = { [CONFIG]: { plugin: ["@scope/claude-bridge"] } };

/** One group of command hooks, or of any handlers. */
export const group = (matcher, ...handlers) => ({
  matcher,
  hooks: handlers.map((each) => typeof each === "string" ? { type: "command", command: each } : each),
});

/** A command that prints a hook's JSON answer. */
export const answer = (hookEventName, fields) =>
  `echo '${JSON.stringify({ hookSpecificOutput: { hookEventName, ...fields } })}'`;

/** A project and a home folder, with a stand-in for the built package and one for OpenCode in `~/bin`. */
export function user(files = {}, { trusted = true, env = {}, opencode = "1.19.5", claudeJson } = {}) {
  const programs = opencode ? { "~/bin/opencode": `#!/bin/sh\necho ${opencode}` } : {};
  const { root, dirs } = layOut({ files: { ...programs, ...files }, trusted, claudeJson });
  roots.push(root);
  const build = join(root, "build");
  for (const [name, content] of Object.entries(BUILD)) writeFile(join(build, name), content);
  const path = (name) => name.startsWith("~/") ? join(dirs.home, name.slice(2)) : join(dirs.project, name);

  /** Runs the command line. Its output holds no path of this machine, and no time. */
  async function cli(line, { piped, typed, screen = false, weight = false, directory = dirs.project, adapters } = {}) {
    const lines = [];
    const terminal = {
      print: (text) => lines.push(text),
      printError: (text) => lines.push(`(stderr) ${text}`),
      showsOnScreen: () => screen,
      piped: () => Promise.resolve(piped),
      ask: (question) => Promise.resolve(typed === undefined ? undefined : (lines.push(question + typed), typed)),
      interruption: () => new AbortController().signal,
    };
    const args = Array.isArray(line) ? line : line.split(" ").filter(Boolean);
    const own = { HOME: dirs.home, PATH: `${dirs.home}/bin:/usr/bin:/bin`, ...env };
    // Programs that this machine happens to have must not change the output.
    const system = await createRuntime({ env: own, args, now: () => 0 });
    const stat = (file) =>
      /^\/(usr\/)?bin\/(node|bun|deno|claude|opencode)/.test(file) ? undefined : system.fs.stat(file);
    const runtime = { ...system, fs: { ...system.fs, stat }, ...adapters?.(system) };
    const code = await run({ runtime, terminal, directory, packageFolder: () => build });
    const text = lines.join("\n").replaceAll(root, "");
    return { code, text: weight ? text : text.replace(WEIGHT, "") };
  }

  return {
    ...dirs,
    build,
    path,
    cli,
    read: (name) => readFileSync(path(name), "utf8").replaceAll(root, ""),
    write: (name, content) => writeFile(path(name), content),
    /** Runs command lines in turn, and gives what a terminal would show. */
    async session(...steps) {
      const parts = [];
      for (const step of steps) {
        const { line, ...options } = step.line ? step : { line: step };
        const { code, text } = await cli(line, options);
        parts.push(`$ ${[line].flat().join(" ")}\n${text}\n[exit ${code}]`);
      }
      return parts.join("\n\n");
    },
  };
}
