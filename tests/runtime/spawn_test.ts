import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileLog } from "../../src/runtime/file_log.ts";
import { shellCommand } from "../../src/runtime/shell.ts";
import { eventually, project } from "../project.ts";

const run = ({ runtime, directory }, code, more = {}) =>
  runtime.spawn({ argv: ["/bin/sh", "-c", code], cwd: directory, env: runtime.env, stdin: "", ...more });

Deno.test("a flood of output is read to its end but not kept", async () => {
  using place = await project();
  const { code, stdout } = await run(place, "head -c 50000000 /dev/zero");
  assert.equal(code, 0);
  assert.ok(stdout.length < 9_000_000);
});

Deno.test("an abort ends a process group that ignores the request to end", async () => {
  using place = await project();
  const stop = new AbortController();
  const code = "trap '' TERM; (while :; do echo >> beat; sleep 0.05; done) & echo up; wait";
  const { ending } = await run(place, code, { signal: stop.signal, onOutput: () => stop.abort() });
  assert.equal(ending, "aborted");
  await eventually(async () => {
    place.runtime.fs.remove(place.at("beat"));
    await new Promise((done) => setTimeout(done, 400));
    return !existsSync(place.at("beat"));
  });
});

Deno.test("a program that cannot start is an outcome, not an exception", async () => {
  using place = await project();
  for (const argv of [["no-such-program"], ["/bin/sh", "a\0b"], []]) {
    assert.equal((await run(place, "", { argv })).ending, "failed");
  }
});

Deno.test("on Windows shell code runs in Git's bash, or else in PowerShell", () => {
  const windows = (files, env = {}) => ({
    platform: "win32",
    env,
    fs: { stat: (path) => [...files, "D:\\Tools\\Git\\cmd\\git.EXE"].includes(path) ? { kind: "file" } : undefined },
  });
  const beside = "D:\\Tools\\Git\\bin\\bash.exe";
  assert.deepEqual(shellCommand(windows([beside], { Path: "C:\\Windows;D:\\Tools\\Git\\cmd" }), "x", "sh"), [
    beside,
    "-c",
    "x",
  ]);
  assert.equal(
    shellCommand(windows([beside, "E:\\b.exe"], { CLAUDE_CODE_GIT_BASH_PATH: "E:\\b.exe" }), "x", "sh")[0],
    "E:\\b.exe",
  );
  assert.equal(shellCommand(windows([]), "x", "sh")[0], "powershell.exe");
  assert.equal(shellCommand({ platform: "darwin" }, "x", "sh")[0], "/bin/sh");
});

Deno.test("the log file never grows past its limit", async () => {
  using place = await project();
  const log = fileLog(place.runtime);
  for (let count = 0; count < 1000; count++) log("info", "x".repeat(4000));
  const folder = place.at("~/.local/state/claude-bridge");
  const sizes = place.runtime.fs.list(folder).map(({ name }) => place.runtime.fs.stat(join(folder, name)).size);
  assert.equal(sizes.length, 2);
  assert.ok(sizes.every((size) => size < 1.1 * 2 ** 20));
});
