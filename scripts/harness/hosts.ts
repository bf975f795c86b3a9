import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import process from "node:process";

/** The programs that a case can run on. */
export const HOSTS = ["claude", "opencode", "opencode2"] as const;

/** A program that a case can run on. */
export type Host = typeof HOSTS[number];

/** Version 1 or 2 of OpenCode. */
export type OpenCode = Exclude<Host, "claude">;

/** Both versions of OpenCode. */
export const OPENCODES: readonly OpenCode[] = ["opencode", "opencode2"];

/** The npm package and version of each real program, and where it lands under `node_modules`. */
export const PROGRAMS = {
  claude: { package: "@anthropic-ai/claude-code", version: "2.1.358", path: ".bin/claude" },
  opencode: { package: "opencode-ai", version: "1.19.5", path: ".bin/opencode" },
  opencode2: { package: "@opencode/cli", version: "2.2.5", path: ".bin/opencode" },
  bun: { package: "bun", version: "1.5.0", path: ".bin/bun" },
  rg: {
    package: "@vscode/ripgrep",
    version: "1.18.0",
    path: `@vscode/ripgrep-${process.platform}-${process.arch}/bin/rg`,
  },
} as const;

/** Where the programs are installed. */
export const CACHE: string = join(
  process.env.XDG_CACHE_HOME || join(homedir(), ".cache"),
  "claude-bridge-test-programs",
);

/** Gives the path of a pinned program. The first call on a machine installs it, outside the checkout. */
export function provide(name: keyof typeof PROGRAMS): string {
  const program = PROGRAMS[name];
  const folder = join(CACHE, `${name}-${program.version}`);
  if (!existsSync(folder)) install(`${program.package}@${program.version}`, program.path, folder);
  return join(folder, "node_modules", program.path);
}

/** Installs the given programs ahead of their use, and `rg` where the machine has none. */
export function provideAll(names: readonly (keyof typeof PROGRAMS)[]): void {
  for (const name of which("rg") ? names : [...names, "rg" as const]) provide(name);
}

/** Installs beside the folder and then renames, so that an interrupted install never looks finished. */
function install(spec: string, path: string, folder: string): void {
  console.error(`Installing ${spec} into ${folder}`);
  mkdirSync(CACHE, { recursive: true });
  const draft = mkdtempSync(`${folder}.draft-`);
  try {
    writeFileSync(join(draft, "package.json"), "{}");
    const flags = ["--no-audit", "--no-fund", "--ignore-scripts=false", "--loglevel=error"];
    execFileSync("npm", ["install", spec, ...flags], { cwd: draft, stdio: ["ignore", "ignore", "inherit"] });
    if (!existsSync(join(draft, "node_modules", path))) throw new Error(`Package "${spec}" has no "${path}"`);
    if (!existsSync(folder)) renameSync(draft, folder);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** Finds a program on this machine's PATH. */
export function which(name: string): string | undefined {
  return process.env.PATH?.split(delimiter).map((folder) => join(folder, name)).find((path) => existsSync(path));
}

let node: string | undefined;

/** Gives the path of Node itself. A version manager's shim would not work in a throw-away home. */
export function nodePath(): string {
  return node ??= execFileSync("node", ["-p", "process.execPath"], { encoding: "utf8" }).trim();
}

/** Builds a PATH with the given hosts, then the programs that they and the cases call. */
export function searchPath(...hosts: Host[]): string {
  const programs = [...hosts.map(provide), nodePath(), which("rg") ?? provide("rg"), which("git"), which("jq")];
  const folders = programs.filter((path) => path !== undefined).map((path) => dirname(path));
  return [...new Set([...folders, "/usr/local/bin", "/usr/bin", "/bin"])].join(delimiter);
}

/** Checks the value of a flag with fixed choices, such as `--host`. */
export function oneOf<T extends string>(what: string, name: string, choices: readonly T[]): T {
  const chosen = choices.find((choice) => choice === name);
  if (!chosen) throw new Error(`Unknown ${what} "${name}": use ${choices.join(", ")}`);
  return chosen;
}
