import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { OPENCODES, openStage, openTerminal, TMUX } from "../../scripts/harness/mod.ts";

const gitInit = (name) => ({ tool: "Bash", input: { command: `git init -q ${name}` } });
const CASE = {
  wire: "chat",
  files: {
    ".claude/settings.json": { permissions: { allow: ["Bash(npm test)"], ask: ["Edit(src/**)"] } },
    "src/a.js": "const a = 1;\n",
  },
  model: {
    main: [
      { tool: "Edit", input: { file_path: "{{project}}/src/a.js", old_string: "a = 1", new_string: "a = 42" } },
      gitInit("one"),
      gitInit("two"),
      { text: "FIRST-DONE" },
      gitInit("three"),
      { text: "SECOND-DONE" },
    ],
  },
};

for (const host of OPENCODES) {
  Deno.test({
    name: `In the terminal of ${host}, a diff is approved, and "always" holds then and after a restart`,
    ignore: !TMUX,
    async fn() {
      await using stage = await openStage(CASE, host);
      const at = (name) => join(stage.dirs.project, name);
      {
        await using terminal = await openTerminal(stage, { service: true });
        await terminal.waitFor("qwen3-coder");
        await terminal.send("Tidy up");
        const dialog = (await terminal.waitFor("+ const a = 42;")).split("Permission required")[1];
        assert.match(dialog, /Edit src\/a\.js.*Edit\(src\/\*\*\).*- const a = 1;/s);
        assert.equal(readFileSync(at("src/a.js"), "utf8"), "const a = 1;\n");
        await terminal.press("Enter");

        const [, shown] = (await terminal.waitFor("No permission rule allows")).split("Permission required");
        assert.equal(shown.match(/git init -q one/g).length, 1);
        await terminal.press("Right");
        // OpenCode 1 says what "always" allows on a second page.
        if (host === "opencode") await terminal.press("Enter");
        await terminal.waitFor("- Bash(git init *), saved in .claude/settings.local.json");
        await terminal.press("Enter");
        await terminal.waitFor("FIRST-DONE");
      }
      assert.equal(readFileSync(at("src/a.js"), "utf8"), "const a = 42;\n");
      assert.deepEqual(JSON.parse(readFileSync(at(".claude/settings.local.json"), "utf8")), {
        permissions: { allow: ["Bash(git init *)"] },
      });

      await using terminal = await openTerminal(stage, { service: true });
      await terminal.waitFor("qwen3-coder");
      await terminal.send("Once more");
      await terminal.waitFor("SECOND-DONE");
      assert.deepEqual(["one", "two", "three"].map((name) => existsSync(at(name))), [true, true, true]);
    },
  });
}
