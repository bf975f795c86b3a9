// Packs the bridge in each form that users install, and hands those to package_checks.ts.
// Usage: deno task test:package [--filter TEXT]
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, realpathSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import {
  CACHE,
  nodePath,
  OPENCODES,
  provide,
  provideAll,
  removeFolder,
  ROOT,
  temporaryFolder,
  writeFile,
} from "../harness/mod.ts";
import { check, finish, runTests } from "./steps.ts";

/** What package_checks.ts is given. */
export interface Forms {
  /** The built package. */
  folder: string;
  /** npm's specifiers for the tarball and the repository. */
  specifiers: Record<"tarball" | "git", string>;
  /** For each, a folder that was empty before `npm install`. */
  installs: Record<"tarball" | "git", string>;
  /** npm's settings that let OpenCode install the repository's dependencies with no network. */
  npmEnv: Record<string, string>;
}

const work = temporaryFolder("package");
const npmCache = join(CACHE, "npm");

function run(cwd: string, program: string, ...args: string[]): string {
  return execFileSync(program, args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] }).trim();
}

function packTarball(folder: string): string {
  const path = join(work, "bridge.tgz");
  renameSync(join(work, run(work, "npm", "pack", "--loglevel=error", folder)), path);
  return `file:${path}`;
}

/** A repository of the working tree, so that changes are tested before they are committed. */
function commitSources(): string {
  const repository = join(work, "repository");
  for (const file of run(ROOT, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")) {
    if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(repository, file));
  }
  run(repository, "git", "init", "-q");
  run(repository, "git", "add", ".");
  run(
    repository,
    "git",
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.com",
    "commit",
    "--no-gpg-sign",
    "-qm",
    "Test",
  );
  return `git+${pathToFileURL(repository)}`;
}

function install(name: string, specifier: string, runtime = nodePath()): string {
  const folder = join(work, name);
  writeFile(join(folder, "package.json"), { type: "module" });
  const npm = realpathSync(join(dirname(nodePath()), "npm"));
  run(
    folder,
    runtime,
    npm,
    "install",
    specifier,
    `--cache=${npmCache}`,
    "--prefer-offline",
    "--no-audit",
    "--loglevel=error",
  );
  return folder;
}

function prepare(folder: string): Forms {
  const specifiers = { tarball: packTarball(folder), git: commitSources() };
  const installs = { tarball: install("from tarball", specifiers.tarball), git: install("from git", specifiers.git) };
  // npm picks versions that suit the runtime, so the cache also needs those that OpenCode picks under Bun.
  install("under bun", specifiers.git, provide("bun"));
  const registry = run(work, "npm", "config", "get", "registry");
  const npmEnv = { npm_config_cache: npmCache, npm_config_offline: "true", npm_config_registry: registry };
  return { folder, specifiers, installs, npmEnv };
}

addEventListener("unload", () => removeFolder(work));
provideAll([...OPENCODES, "bun"]);
const folder = join(work, "built");
const built = check("build", ["run", "-A", "scripts/build_npm.ts", folder]);
if (built.failed) finish([built]);
finish([
  built,
  runTests(["--no-check", ...Deno.args, "scripts/test/package_checks.ts", "--", JSON.stringify(prepare(folder))]),
]);
