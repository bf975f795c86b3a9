import { join, resolve } from "node:path";
import { xdgFolder } from "./folders.ts";
import type { Runtime } from "./ports.ts";
import { fileAt } from "./programs.ts";
import { secretsIn } from "./secrets.ts";
import { readSmallText } from "./small_text.ts";

/** Where well-known programs keep keys and tokens, from the home folder. A folder stands for the files directly in it. */
const IN_HOME = [
  ".aws/credentials",
  ".aws/sso/cache",
  ".cargo/credentials.toml",
  ".claude.json",
  ".claude.json.backup",
  ".codex/auth.json",
  ".docker/config.json",
  ".gemini/oauth_creds.json",
  ".git-credentials",
  ".kube/config",
  ".netrc",
  ".npmrc",
  ".pgpass",
  ".pypirc",
  ".ssh",
];
/** The same, from the XDG config folder. */
const IN_CONFIG = ["gcloud", "gh/hosts.yml", "git/credentials", "github-copilot", "opencode/service.json"];
/** The variables that name such a file. */
const VARIABLES = ["AWS_SHARED_CREDENTIALS_FILE", "GOOGLE_APPLICATION_CREDENTIALS", "OPENCODE_DB"];
/** The files among SSH's keys that hold no secret. */
const PUBLIC = /^(config|known_hosts|authorized_keys)$|\.pub$/;

const claudeFolder = ({ env, home }: Runtime) => env.CLAUDE_CONFIG_DIR || join(home, ".claude");

/** The JSON files in which OpenCode and Claude Code keep the user's sign-ins. */
function signInFiles(runtime: Runtime): string[] {
  const data = xdgFolder(runtime, "data", "opencode");
  return [join(data, "auth.json"), join(data, "mcp-auth.json"), join(claudeFolder(runtime), ".credentials.json")];
}

function filesAt(runtime: Runtime, path: string): string[] {
  if (fileAt(runtime, path)) return [path];
  try {
    const paths = runtime.fs.list(path).filter(({ name }) => !PUBLIC.test(name)).map(({ name }) => join(path, name));
    return paths.filter((each) => fileAt(runtime, each));
  } catch {
    return [];
  }
}

/** The user's files that hold keys or tokens, as far as their places are well known. */
function credentialFiles(runtime: Runtime): string[] {
  return [
    ...signInFiles(runtime),
    // OpenCode's database, which holds version 2's sign-ins, lies here too.
    xdgFolder(runtime, "data", "opencode"),
    join(xdgFolder(runtime, "state", "opencode"), "service.json"),
    join(claudeFolder(runtime), ".claude.json"),
    join(claudeFolder(runtime), "backups"),
    ...IN_HOME.map((path) => join(runtime.home, path)),
    ...IN_CONFIG.map((path) => xdgFolder(runtime, "config", path)),
    ...VARIABLES.flatMap((name) => runtime.env[name] ? resolve(runtime.env[name]) : []),
  ].flatMap((path) => filesAt(runtime, path));
}

/**
 * Gives the test of whether a path leads to a file of keys or tokens. It compares the files themselves,
 * since no path tells of a hard link, of a second mount, or of a disk that ignores letter case.
 */
export function credentialTest(runtime: Runtime): (path: string) => boolean {
  const files = credentialFiles(runtime).map((file) => ({
    file,
    real: runtime.fs.realPath(file),
    info: fileAt(runtime, file),
  }));
  return (path) => {
    const [target, own] = [runtime.fs.realPath(path), fileAt(runtime, path)];
    return !!own && files.some(({ file, real, info }) =>
      real === target ||
      info?.size === own.size && info.modified === own.modified &&
        readSmallText(runtime.fs, file) === readSmallText(runtime.fs, path)
    );
  };
}

/** The keys and tokens of the user's sign-ins to OpenCode and Claude Code, as they are now. */
export function secretsOnDisk(runtime: Runtime): string[] {
  const texts = [
    ...signInFiles(runtime).map((file) => readSmallText(runtime.fs, file)),
    runtime.env.OPENCODE_AUTH_CONTENT,
  ];
  return texts.flatMap((text) => {
    try {
      // A local provider takes any word as its key, often its own name, and that is no secret.
      return Object.entries(JSON.parse(text ?? "{}"))
        .flatMap(([provider, entry]) => secretsIn(entry).filter((secret) => secret !== provider));
    } catch {
      return [];
    }
  });
}
