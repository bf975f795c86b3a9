import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import process from "node:process";
import { nodeFileSystem } from "../../src/runtime/node_fs.ts";
import { createRuntime } from "../../src/runtime/system.ts";
import { loadMemory, loadSetup } from "../../src/setup/mod.ts";

const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "setup-test-")));
process.on("exit", () => fs.rmSync(scratch, { recursive: true }));

/** In a map of files, a link to a relative target. */
export const link = (target) => (file) => fs.symlinkSync(target, file);

/** A Markdown file with front matter. */
export const md = (frontMatter, body = "Body") => `---\n${frontMatter}\n---\n${body}\n`;

/** A `hooks` block with one command. */
export const hook = (event, command, more = {}) => ({ [event]: [{ hooks: [{ type: "command", command, ...more }] }] });

export const names = (items) => items.map((item) => item.name);
export const commands = (hooks) => hooks.map(({ handler }) => handler.command);
export const causes = ({ diagnostics }) => diagnostics.map(({ cause }) => cause).join("\n");

/** A value without its absent fields, for a snapshot. */
export const plain = (value) => JSON.parse(JSON.stringify(value));

/**
 * Lays out files in a file system of their own, in which the home folder is /home and a repository is at /repo.
 * A name that starts with neither `/` nor `~/` is the repository's.
 */
export async function world(files, { trusted = true, git = true, cwd = "/repo", env, platform, options } = {}) {
  const top = fs.mkdtempSync(join(scratch, "world-"));
  const all = {
    ...git && { ".git/HEAD": "" },
    "~/.claude.json": { projects: { "/repo": { hasTrustDialogAccepted: trusted } } },
    ...files,
  };
  fs.mkdirSync(top + cwd, { recursive: true });
  for (const [name, content] of Object.entries(all)) {
    const file = top +
      (name.startsWith("/") ? name : name.startsWith("~/") ? `/home${name.slice(1)}` : `/repo/${name}`);
    fs.mkdirSync(dirname(file), { recursive: true });
    if (typeof content === "function") content(file);
    else if (typeof content === "string" || content instanceof Uint8Array) fs.writeFileSync(file, content);
    else fs.writeFileSync(file, JSON.stringify(content, null, 2));
  }
  const within = Object.entries(nodeFileSystem)
    .map(([name, call]) => [name, (path, ...rest) => call(join(top, path), ...rest)]);
  const realPath = (path) => nodeFileSystem.realPath(join(top, path))?.replace(top, "").replace(/^$/, "/");
  const runtime = await createRuntime({
    fs: { ...Object.fromEntries(within), realPath },
    env: env ?? {},
    home: "/home",
    platform: platform ?? "linux",
  });
  const load = () => loadSetup(runtime, cwd, options);
  return { runtime, load, setup: load(), memory: () => loadMemory(runtime, load()) };
}

/** The setup of some files. */
export const setupOf = async (files, settings?) => (await world(files, settings)).setup;
