import assert from "node:assert/strict";
import { createClaudeBridge } from "../../mod.ts";
import { nodeFileSystem } from "../../src/runtime/node_fs.ts";
import { settings } from "../project.ts";
import { testOnBoth } from "./driver.ts";
import { bash, rules } from "./words.ts";

const GIT_BASH = "C:\\Program Files\\Git\\bin\\bash.exe";
const windows = (withGit) => ({
  platform: "win32",
  fs: {
    ...nodeFileSystem,
    stat: (path) => withGit && path === GIT_BASH ? { kind: "file", size: 1 } : nodeFileSystem.stat(path),
  },
});
const NO_RM = {
  "~/.claude/settings.json": { permissions: { deny: ["Bash(rm *)"] } },
  ...rules({ deny: ["Bash(rm *)"] }),
};

testOnBoth({
  "On a release that is too old, the session says so and an ask refuses rather than hangs": {
    only: 1,
    version: "1.18.3",
    files: rules({ ask: ["Bash(touch *)"] }),
    async play(app) {
      await app.prompt();
      assert.match(app.screen, /1\.18\.3 is too old.*1\.18\.20/);
      await app.reply(bash("touch made"));
      assert.deepEqual([app.exists("made"), app.dialogs], [false, []]);
    },
  },
  "Where Stop hooks would not hold, no prompt is sent": {
    only: 2,
    version: "2.1.2",
    files: settings({ Stop: "exit 2" }),
    async play(app) {
      await app.prompt();
      assert.match(app.screen, /2\.1\.2 is too old.*Stop hooks would not hold/);
      assert.equal(app.sent.length, 0);
    },
  },
  "A release that lacks what guards need is found out whatever its number": {
    only: 2,
    version: "2.9.0",
    files: rules({ ask: ["Bash(touch *)"] }),
    async play(app) {
      delete app.internals.ctx.permission.assert;
      await app.prompt();
      assert.match(app.screen, /2\.9\.0 lacks/);
      await app.reply(bash("touch made"));
      assert.ok(!app.exists("made"));
    },
  },
  "On Windows the shell is Git's bash": {
    only: 1,
    adapters: windows(true),
    files: NO_RM,
    async play(app) {
      assert.equal(app.internals.config.shell, GIT_BASH);
      await app.prompt();
      await app.reply(bash("touch made"));
      assert.ok(app.exists("made"));
    },
  },
  "Under PowerShell every line is asked about while a deny could apply": {
    adapters: windows(false),
    files: NO_RM,
    async play(app) {
      await app.prompt();
      await app.reply(bash("Remove-Item -Recurse src"));
      assert.equal(app.dialogs.length, 1);
    },
  },
  "A line that was judged as bash is not run by PowerShell": {
    only: 2,
    shell: "/usr/bin/pwsh",
    files: NO_RM,
    async play(app) {
      await app.prompt();
      await app.reply(bash("touch made"));
      assert.ok(!app.exists("made"));
      await app.reply(bash("touch made"));
      assert.equal(app.dialogs.length, 1);
    },
  },
  "A later registration's adapters are not dropped in silence": {
    async play(app) {
      const { plugin } = createClaudeBridge({}, { fetch: () => {} });
      const { client, ctx } = app.internals;
      await (ctx ? plugin.setup(ctx) : plugin.server({ client, directory: app.at(".") }));
      assert.match(app.logged.join("\n"), /adapters of a later one are not used: fetch/);
    },
  },
});
