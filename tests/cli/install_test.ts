import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { existsSync, lstatSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import * as fc from "fast-check";
import { parse } from "jsonc-parser";
import { withoutPlugin, withPlugin } from "../../src/opencode/install/edit.ts";
import { CONFIG, REGISTERED, user } from "./support.ts";

const COPY = "~/.local/share/claude-bridge/package";
const URL = "file:///home/.local/share/claude-bridge/package";
const COMMENTED = `{
  // Mine.
  "model": "a/b", /* "plugin": [] */
  "plugin": [
    "opencode-claude-bridge", // Not the same.
    ["other", { "on": true }] // Last.
  ]
}
`;

Deno.test("Install and uninstall can be repeated, and give a commented config back as it was", async (t) => {
  const { session, read, path } = user({ [`${CONFIG}c`]: COMMENTED });
  await t.assertSnapshot(await session("install", "install"));
  await t.assertSnapshot(read(`${CONFIG}c`));
  assert.ok(existsSync(path(`${COPY}/plugin/chunk-1.js`)) && !existsSync(path(CONFIG)));
  await t.assertSnapshot(await session("uninstall", "uninstall"));
  assert.equal(read(`${CONFIG}c`), COMMENTED);
  assert.ok(!existsSync(path(COPY)));
});

Deno.test("However a config is laid out, an entry comes and goes and every comment stays", () => {
  const gap = fc.constantFrom("", " ", "\n  ", "\r\n\t", " // a, ]\n", "/* b, } */", "\n// c\r\n  ");
  const list = (open, members, close) =>
    fc.tuple(gap, fc.array(fc.tuple(members, gap, gap), { maxLength: 3 }), fc.boolean()).map(([first, all, trailing]) =>
      open + first +
      all.map(([member, a, b], at) => member + a + (trailing || at < all.length - 1 ? "," : "") + b).join("") + close
    );
  const plugins = list("[", fc.constantFrom('"x"', '["y", {}]'), "]").map((text) => `"plugin": ${text}`);
  const configs = list("{", fc.oneof(fc.constant('"a": 1'), plugins), "}")
    .filter((text) => text.split('"plugin"').length < 3);
  const read = (text) => {
    const errors = [];
    const values = parse(text, errors, { allowTrailingComma: true });
    assert.deepEqual(errors, []);
    return { plugin: [], ...values, comments: text.match(/\/\/ a, \]|\/\* b, \} \*\/|\/\/ c/g) };
  };
  fc.assert(
    fc.property(configs, fc.nat(), (text, choice) => {
      const before = read(text);
      const added = withPlugin(text, "ours");
      const plugin = [...before.plugin, "ours"];
      assert.deepEqual(read(added), { ...before, plugin });
      const at = choice % plugin.length;
      assert.deepEqual(read(withoutPlugin(added, ["plugin", at])), { ...before, plugin: plugin.toSpliced(at, 1) });
    }),
    { seed: 5, numRuns: 1000 },
  );
});

Deno.test("A config that is empty, only a comment, or saved on Windows takes the entry", async () => {
  for (const text of ["", "// Later.", '\uFEFF{\r\n\t"model": "a/b",\r\n}\r\n']) {
    const { cli, read } = user({ [CONFIG]: text });
    assert.equal((await cli("install")).code, 0);
    assert.deepEqual(parse(read(CONFIG)).plugin, [URL]);
    if (text.includes("\r")) assert.doesNotMatch(read(CONFIG), /[^\r]\n/);
  }
});

Deno.test("A config that cannot be read is left untouched, and nothing is copied", async (t) => {
  const bytes = (text, encoding) => new Uint8Array(Buffer.from(text, encoding));
  const texts = [];
  for (
    const content of ['{\n"a": 1\n"b": 2}', '{"plugin": "x"}', bytes("\uFEFF{}", "utf16le"), bytes("{} // é", "latin1")]
  ) {
    const { session, path } = user({ [CONFIG]: content });
    const before = readFileSync(path(CONFIG));
    texts.push(await session("install"));
    assert.deepEqual(readFileSync(path(CONFIG)), before);
    assert.ok(!existsSync(path(COPY)));
  }
  await t.assertSnapshot(texts.join("\n"));
});

Deno.test("The entry joins the list that OpenCode reads, and never starts one that would hide it", async () => {
  const older = "~/.config/opencode/config.json";
  const first = user({ [older]: { plugin: ["mine"] }, [`${CONFIG}c`]: {} });
  await first.cli("install");
  assert.deepEqual([parse(first.read(older)).plugin, first.read(`${CONFIG}c`)], [["mine", URL], "{}"]);
  const second = user({ [older]: { plugin: ["mine"] } }, { opencode: "2.2.5" });
  await second.cli("install");
  assert.deepEqual(parse(second.read(CONFIG)).plugin, [URL]);
});

Deno.test("An entry for a checkout moves to the copy and keeps its options, and a linked config stays a link", async () => {
  const { cli, read, write, path, build } = user({ "~/.config/opencode/keep": "" });
  write("~/dotfiles.json", { plugin: [[build, { hooks: false }]] });
  symlinkSync(path("~/dotfiles.json"), path(CONFIG));
  await cli("install");
  rmSync(build, { recursive: true });
  assert.deepEqual(parse(read(CONFIG)).plugin, [[URL, { hooks: false }]]);
  assert.ok(lstatSync(path(CONFIG)).isSymbolicLink());
  assert.equal((await cli("doctor")).code, 0);
});

Deno.test("A write that fails leaves the config whole and names the remedy", async () => {
  const { cli, read } = user({ [CONFIG]: COMMENTED });
  const writeText = () => {
    throw Object.assign(new Error("EACCES: permission denied, open 'x'"), { syscall: "open" });
  };
  const { code, text } = await cli("install", { adapters: ({ fs }) => ({ fs: { ...fs, writeText } }) });
  assert.deepEqual([code, read(CONFIG)], [1, COMMENTED]);
  assert.match(text, /EACCES.*\nCheck that path/);
});

Deno.test("A project's install names no path of this machine", async (t) => {
  const { session, read, path } = user({ "opencode.json": { model: "a/b" } }, { opencode: null });
  await t.assertSnapshot(await session("install --project"));
  assert.deepEqual(parse(read("opencode.json")), { model: "a/b", plugin: ["./.opencode/claude-bridge"] });
  assert.ok(!existsSync(path(COPY)) && !existsSync(path(CONFIG)));
  await t.assertSnapshot(await session("uninstall --project"));
  assert.deepEqual([parse(read("opencode.json")), readdirSync(path(".opencode"))], [{ model: "a/b" }, []]);
});

Deno.test("A folder of the user's own in the copy's place is neither overwritten nor removed", async () => {
  const { cli, read } = user({ ".opencode/claude-bridge/package.json": "Mine" });
  assert.equal((await cli("install --project")).code, 1);
  await cli("uninstall --project");
  assert.equal(read(".opencode/claude-bridge/package.json"), "Mine");
});

Deno.test("The companion is registered through Claude Code, or the line is printed", async (t) => {
  const claude = (script) => user({ "~/bin/claude": `#!/bin/sh\n${script}` });
  const willing = claude('echo "$@" > "$HOME/asked"');
  const taken = user({}, { claudeJson: { mcpServers: { "opencode-bridge": { command: "opencode-bridge" } } } });
  const users = [willing, user(), claude("echo Policy forbids it >&2; exit 1"), taken];
  await t.assertSnapshot((await Promise.all(users.map(({ session }) => session("install --companion")))).join("\n\n"));
  assert.equal(
    willing.read("~/asked"),
    `mcp add --scope user opencode-bridge -- node /home${COPY.slice(1)}/cli.js mcp\n`,
  );

  const entry = { command: "node", args: [willing.path(`${COPY}/cli.js`), "mcp"] };
  willing.write("~/.claude.json", { mcpServers: { "opencode-bridge": entry } });
  await t.assertSnapshot(await willing.session("install --companion", "uninstall"));
  await willing.cli("uninstall --companion");
  assert.equal(willing.read("~/asked"), "mcp remove --scope user opencode-bridge\n");
});

Deno.test("Of two lists with one name, the entry goes to the one that counts", async () => {
  const text = '{"plugin": ["a"], "plugin": [\n  // "b"\n]}';
  const { cli, read } = user({ [CONFIG]: text });
  await cli("install");
  await cli("install");
  assert.deepEqual(parse(read(CONFIG)).plugin, [URL]);
  await cli("uninstall");
  assert.equal(read(CONFIG), text);
});

Deno.test("An OpenCode in which guards would not hold is refused by install and failed by doctor", async () => {
  const floors = { "0.15.31": "1.18.20", "1.2.27": "1.18.20", "1.18.3": "1.18.20", "'opencode v2.1.2'": "2.2.5" };
  for (const [opencode, floor] of Object.entries(floors)) {
    const { cli, read, path } = user({ [CONFIG]: COMMENTED, "~/bin/claude": "#!/bin/sh\ntouch ~/asked" }, { opencode });
    for (const line of ["install", "install --project", "install --companion"]) {
      const { code, text } = await cli(line);
      assert.equal(code, 1);
      assert.match(text, new RegExp(`too old.* from ${floor} on\\. Run opencode upgrade.* Nothing was changed\\.$`));
    }
    assert.equal(read(CONFIG), COMMENTED);
    assert.deepEqual([COPY, ".opencode", "~/asked"].filter((name) => existsSync(path(name))), []);

    const registered = user(REGISTERED, { opencode });
    const { code, text } = await registered.cli("doctor");
    assert.equal(code, 1);
    assert.match(text, /fails .*OpenCode.*too old.*opencode upgrade/s);
    assert.match((await registered.cli("uninstall")).text, /^Removed the bridge/);
  }
});

Deno.test("The oldest supported releases, newer ones and development builds are installed into", async () => {
  for (const opencode of ["1.18.20", "1.100.0", "2.2.5", "2.10.0", "3.0.0", "0.0.0-dev-202701010000"]) {
    const { cli } = user({}, { opencode });
    assert.deepEqual([(await cli("install")).code, (await cli("doctor")).code], [0, 0], opencode);
  }
});

Deno.test("In a subfolder, doctor gives a clash to whichever of the two that OpenCode would serve", async () => {
  const skill = (name) => `---\nname: ${name}\ndescription: Does it\n---\nText`;
  const files = {
    ...REGISTERED,
    "sub/.keep": "",
    ".opencode/skills/by-folder/SKILL.md": skill("by-name"),
    "../.opencode/skills/above/SKILL.md": skill("above"),
    ".agents/skills/shared/SKILL.md": skill("shared"),
    ...Object.fromEntries(
      ["by-folder", "by-name", "above", "shared"].map((name) => [`.claude/skills/${name}/SKILL.md`, skill(name)]),
    ),
  };
  for (const [opencode, expected] of [["1.19.5", ["by-name"]], ["2.2.5", ["above", "by-folder", "shared"]]]) {
    const { cli, path } = user(files, { opencode });
    const { items } = JSON.parse((await cli("doctor --json", { directory: path("sub") })).text);
    const clashing = items.filter(({ findings }) => findings.some(({ cause }) => cause.includes("this name too")));
    assert.deepEqual(clashing.map(({ name }) => name).sort(), expected);
  }
});

Deno.test("The terminal part is registered beside the user's own terminal config, which stays as it was", async () => {
  const [own, ours] = ["~/.config/opencode/tui.json", "~/.config/opencode/tui.jsonc"];
  const text = '{ "theme": "mine", "plugin": ["other"] }';
  const { cli, read, path, write } = user({ [own]: text });
  await cli("install");
  assert.deepEqual([parse(read(ours)).plugin, read(own), read(`${COPY}/tui.js`)], [[URL], text, "export default 2;"]);
  await cli("uninstall");
  assert.deepEqual([existsSync(path(ours)), read(own)], [false, text]);

  write(own, '{ "theme": "mine", "plugin": ["@scope/claude-bridge"] }');
  await cli("install");
  assert.deepEqual([existsSync(path(ours)), parse(read(own)).plugin], [false, [URL]]);
  await cli("uninstall");
  assert.deepEqual(parse(read(own)), { theme: "mine" });
});

Deno.test("A terminal config that does not parse stops an install before anything is written", async () => {
  const { cli, path } = user({ "~/.config/opencode/tui.jsonc": '{ "a": 1 "b": 2 }' });
  const { code, text } = await cli("install");
  assert.deepEqual([code, existsSync(path(CONFIG)), existsSync(path(COPY))], [1, false, false]);
  assert.match(text, /tui\.jsonc:1: It is not valid JSON/);
});

Deno.test("Uninstall names the folders that still hold conversations, and only those", async () => {
  const kept = ["~/.local/state/claude-bridge/sessions/ses_1.jsonl", "~/.opencode-bridge/ended/a.json"];
  const { cli, read } = user({ ...REGISTERED, ...Object.fromEntries(kept.map((file) => [file, "Said"])) });
  const { text } = await cli("uninstall");
  assert.deepEqual(text.match(/(?<=^ {2})~\S+/gm), [
    "~/.local/state/claude-bridge/sessions",
    "~/.opencode-bridge/ended",
  ]);
  assert.deepEqual(kept.map(read), ["Said", "Said"]);
});

Deno.test("Doctor says that OpenCode 1 shows no status line until the terminal part is registered", async () => {
  const { cli } = user({
    ...REGISTERED,
    "~/.claude/settings.json": { statusLine: { type: "command", command: "echo hi" } },
  });
  const isSaid = async (line) => (await cli(line)).text.includes("status line does not show");
  assert.deepEqual([await isSaid("doctor"), await isSaid("doctor --opencode 2")], [true, false]);
  await cli("install");
  assert.equal(await isSaid("doctor"), false);
});

Deno.test("Doctor names a status line that has no command, or whose program is missing", async () => {
  const causes = new Map([["~/line.sh", /names no command/], [
    { type: "command", command: "no-such-program" },
    /fails +settings statusLine[^]+no-such-program/,
  ]]);
  for (const [statusLine, cause] of causes) {
    assert.match((await user({ ...REGISTERED, "~/.claude/settings.json": { statusLine } }).cli("doctor")).text, cause);
  }
});
