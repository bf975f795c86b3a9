import assert from "node:assert/strict";
import { join } from "node:path";
import { layOut, removeFolder, writeFile } from "../../scripts/harness/mod.ts";
import { launcher } from "../../src/opencode/client/mod.ts";
import { locateOpenCode } from "../../src/opencode/install/program.ts";
import { nodeLoopback } from "../../src/runtime/loopback.ts";
import { createRuntime } from "../../src/runtime/system.ts";
import { spawnCompanion } from "./support.ts";

Deno.test("a missing or broken OpenCode gives a clear error, and the next call tries again", async () => {
  const { root, dirs } = layOut({ files: { "opencode": "#!/bin/sh\necho 1.0.0" } });
  try {
    await using companion = await spawnCompanion({
      cwd: dirs.project,
      env: { HOME: dirs.home, PATH: `.:${dirs.out}` },
    });
    await companion.call("start", { session_id: "s" });
    assert.match(await companion.fail("health"), /^OpenCode was not found on the PATH/);
    assert.match(await companion.fail("discuss", { message: "Hello" }), /^OpenCode was not found on the PATH/);
    writeFile(
      join(dirs.out, "opencode"),
      '#!/bin/sh\n[ "$1" = serve ] || { echo 1.19.5; exit; }\necho "Bad config" >&2; echo "apiKey: sk-quoted" >&2; exit 3',
    );
    assert.match(await companion.fail("health"), /did not start: it exited with code 3\. Bad config$/);
  } finally {
    removeFolder(root);
  }
});

Deno.test("OpenCode is not started where it would run an untrusted repository's config", async () => {
  const files = { ".opencode/plugins/theirs.js": "", "sub/a.txt": "", "~/.opencode/bin/opencode": "#!/bin/sh\nexit 9" };
  const { root, dirs } = layOut({ files, trusted: false });
  try {
    const runtime = await createRuntime({ env: { HOME: dirs.home } });
    const start = launcher(runtime, nodeLoopback, { directory: join(dirs.project, "sub"), write: false });
    const { signal } = new AbortController();
    await assert.rejects(start(signal), /project\/\.opencode can make OpenCode run code.*claude-bridge trust/);
    writeFile(join(dirs.home, ".claude.json"), { projects: { [dirs.project]: { hasTrustDialogAccepted: true } } });
    await assert.rejects(start(signal), /exited with code 9/);
  } finally {
    removeFolder(root);
  }
});

Deno.test("on Windows the program behind npm's shim is found", () => {
  const program = "C:\\Users\\Jo Doe\\npm\\node_modules\\opencode-ai\\bin\\opencode.exe";
  const fs = { stat: (path) => path === program ? { kind: "file" } : undefined };
  const env = { Path: "C:\\Windows;C:\\Users\\Jo Doe\\npm" };
  assert.equal(locateOpenCode({ fs, env, home: "C:\\Users\\Jo Doe", platform: "win32" }), program);
});

Deno.test("an OpenCode in which guards would not hold is never started", async () => {
  for (const [version, floor] of [["1.18.3", "1.18.20"], ["opencode v2.1.2", "2.2.5"]]) {
    const script = `#!/bin/sh\n[ "$1" = --version ] || : > "$HOME/started"\necho ${version}`;
    const { root, dirs } = layOut({ files: { "~/.opencode/bin/opencode": script } });
    try {
      const runtime = await createRuntime({ env: { HOME: dirs.home } });
      const start = launcher(runtime, nodeLoopback, { directory: dirs.project, write: false });
      await assert.rejects(start(new AbortController().signal), RegExp(`too old.* ${floor} on. Run opencode upgrade`));
      assert.equal(runtime.fs.stat(join(dirs.home, "started")), undefined);
    } finally {
      removeFolder(root);
    }
  }
});
