import assert from "node:assert/strict";
import { join } from "node:path";
import {
  BUILT,
  copyPlugin,
  execute,
  faultsOf,
  nodePath,
  OPENCODES,
  openStage,
  removeFolder,
  runPrompt,
  skipSdkInstall,
} from "../../scripts/harness/mod.ts";
import { group } from "./support.ts";

const GUARDED = {
  files: {
    ".claude/settings.json": { hooks: { PreToolUse: [group("Bash", '"$CLAUDE_PROJECT_DIR/guard.sh"')] } },
    "guard.sh": '#!/bin/sh\necho fired >> "$OUT/runs"; echo GUARD-SAID-NO >&2; exit 2',
    // As OpenCode 1 writes it.
    ".opencode/.gitignore": "node_modules\npackage.json\npackage-lock.json\nbun.lock\n.gitignore",
  },
  model: [{ tool: "Bash", input: { command: "touch ran.txt" } }],
  expect: [{ absent: "ran.txt" }, { model: "main", request: 2, sees: "GUARD-SAID-NO" }, {
    file: "{{out}}/runs",
    equals: "fired",
  }],
};

/** Only an installed bridge runs the user's own hooks. OpenCode 2 has its own list of plugins beside ours. */
const INSTALLED = {
  files: { "~/.claude/settings.json": { hooks: { PreToolUse: [group("Bash", 'echo fired >> "$OUT/own"')] } } },
  opencode2Config: { plugins: [] },
  expect: [{ file: "{{out}}/own", equals: "fired" }],
};

/** Leaves only what git would give a teammate. */
const AS_A_CLONE = "git add . && git clean -qfdx && test -f .opencode/claude-bridge/package.json";

async function succeed(argv, stage) {
  const { code, stdout, stderr } = await execute(argv, stage);
  assert.equal(code, 0, stdout + stderr);
}

/** Runs commands of the built bin, which is then gone, and expects the guard to fire exactly once. */
async function guardsAfter(host, commands, { files, expect = [], ...more }) {
  const spec = { ...GUARDED, ...more, files: { ...GUARDED.files, ...files }, expect: [...GUARDED.expect, ...expect] };
  await using stage = await openStage(spec, host, { plugins: [] });
  const checkout = join(stage.root, "checkout");
  copyPlugin(BUILT, checkout);
  for (const command of commands) await succeed([nodePath(), join(checkout, "cli.js"), ...command.split(" ")], stage);
  removeFolder(checkout);
  await succeed(["sh", "-c", AS_A_CLONE], stage);
  skipSdkInstall(stage);
  assert.deepEqual(faultsOf(stage, [await runPrompt(stage, "go")]), []);
}

for (const host of OPENCODES) {
  Deno.test(`After convert, a guard works in an untrusted clone on ${host}`, () =>
    guardsAfter(host, ["convert"], { trusted: false }));
  Deno.test(`After install and convert, the user's hook and the guard fire once each on ${host}`, () =>
    guardsAfter(host, ["install", "convert"], INSTALLED));
}

Deno.test("After install --project and convert, they fire once each in an untrusted clone on opencode2", () =>
  guardsAfter("opencode2", ["install --project", "convert"], { ...INSTALLED, trusted: false }));
