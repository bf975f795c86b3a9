// Uses each form of the package as its users would. package.ts prepares the forms and runs this file.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import manifest from "../../package.json" with { type: "json" };
import {
  type Case,
  execute,
  faultsOf,
  nodePath,
  OPENCODES,
  openStage,
  openTerminal,
  type Place,
  provide,
  runCase,
  runPrompt,
  searchPath,
  skipSdkInstall,
  TMUX,
  writeFile,
} from "../harness/mod.ts";
import type { Forms } from "./package.ts";

const { folder, specifiers, installs, npmEnv }: Forms = JSON.parse(Deno.args[0]!);

const GUARDED: Case = {
  files: {
    ".claude/settings.json": {
      hooks: {
        PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: "echo GUARD-SAID-NO >&2; exit 2" }] }],
      },
    },
  },
  model: [{ tool: "Bash", input: { command: "touch ran.txt" } }],
  expect: [{ absent: "ran.txt" }, { model: "main", request: 2, sees: "GUARD-SAID-NO" }],
};

const WITH_STATUS_LINE: Case = {
  files: { "~/.claude/settings.json": { statusLine: { type: "command", command: "echo STATUS-SHOWN" } } },
  env: npmEnv,
};

async function succeed(argv: string[], place: Place): Promise<string> {
  const { code, stdout, stderr } = await execute(argv, place);
  assert.equal(code, 0, stdout + stderr);
  return stdout.trim();
}

const consumer = { cwd: installs.tarball, env: { PATH: searchPath(), HOME: installs.tarball } };

Deno.test("The built package has no dependencies and names the libraries inside it", () => {
  assert.equal(JSON.parse(readFileSync(join(folder, "package.json"), "utf8")).dependencies, undefined);
  assert.match(readFileSync(join(folder, "THIRD_PARTY_NOTICES.md"), "utf8"), /## js-yaml [^#]+Copyright/);
});

Deno.test("An OpenCode that calls each export of `main` in turn starts the plugin first", async () => {
  const { main } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const [first] = Object.values<(input: object) => object>(await import(pathToFileURL(join(folder, main)).href));
  assert.ok("tool.execute.before" in await first!({ directory: folder }));
});

Deno.test("Start-up is two files that Bun need not transpile", () => {
  const files = new Set([pathToFileURL(join(folder, "index.js")).href]);
  for (const file of files) {
    const text = readFileSync(new URL(file), "utf8");
    assert.ok(text.startsWith("// @bun\n"), `${file} is not ASCII`);
    assert.ok(!text.includes("node:module"), `${file} imports node:module`);
    for (const [, path] of text.matchAll(/(?:from|import)"(\.[^"]+\.js)"/g)) files.add(new URL(path!, file).href);
  }
  assert.ok(files.size <= 2, [...files].join("\n"));
});

for (
  const [runtime, argv] of Object.entries({
    Node: [nodePath()],
    Bun: [provide("bun")],
    Deno: [Deno.execPath(), "run", "-A"],
  })
) {
  Deno.test(`The tarball imports in ${runtime}`, async () => {
    writeFile(
      join(consumer.cwd, "imports.js"),
      `import plugin, { createClaudeBridge } from "${manifest.name}";
      import server from "${manifest.name}/server";
      const functions = [plugin.server, plugin.setup, server.server, createClaudeBridge];
      console.log(functions.filter((value) => typeof value === "function").length + " functions");`,
    );
    assert.equal(await succeed([...argv, "imports.js"], consumer), "4 functions");
  });
}

Deno.test("The tarball's types accept right options and refuse wrong ones", async () => {
  writeFile(
    join(consumer.cwd, "typed.ts"),
    `import { createClaudeBridge } from "${manifest.name}";
    createClaudeBridge({ sources: [{ dir: ".claude" }] });
    // @ts-expect-error A source needs a folder.
    createClaudeBridge({ sources: [{ dir: 1 }] });`,
  );
  await succeed([Deno.execPath(), "check", "typed.ts"], consumer);
});

const PLUGINS = {
  "built folder": pathToFileURL(folder).href,
  tarball: `${manifest.name}@${specifiers.tarball}`,
  "git URL": `${manifest.name}@${specifiers.git}`,
};

for (const host of OPENCODES) {
  for (const [form, plugin] of Object.entries(PLUGINS)) {
    Deno.test(`The ${form} loads in ${host}`, async () => {
      const { faults } = await runCase({ ...GUARDED, env: npmEnv }, host, { plugins: [plugin] });
      assert.deepEqual(faults, []);
    });

    Deno.test(`The terminal part of the ${form} loads in ${host}`, { ignore: !TMUX }, async () => {
      await using stage = await openStage(WITH_STATUS_LINE, host, { plugins: [plugin] });
      await using terminal = await openTerminal(stage);
      await terminal.waitFor("STATUS-SHOWN");
    });
  }

  for (const flags of [[], ["--project"]]) {
    Deno.test(
      `After ${["install", ...flags].join(" ")}, the terminal part loads in ${host}`,
      { ignore: !TMUX },
      async () => {
        await using stage = await openStage(WITH_STATUS_LINE, host, { plugins: [] });
        await succeed([nodePath(), join(folder, "cli.js"), "install", ...flags], stage);
        skipSdkInstall(stage);
        await using terminal = await openTerminal(stage);
        await terminal.waitFor("STATUS-SHOWN");
      },
    );
  }
}

for (const [form, place] of Object.entries(installs)) {
  const bin = join(place, "node_modules/.bin/claude-bridge");

  Deno.test(`The bin from ${form} runs on Node and Bun`, async () => {
    for (const argv of [[bin], [provide("bun"), bin]]) {
      assert.ok((await succeed([...argv, "--version"], consumer)).includes(manifest.version));
    }
  });

  for (const command of ["install", "convert"]) {
    Deno.test(`After ${command} by the bin from ${form}, a guard works`, async () => {
      await using stage = await openStage(GUARDED, "opencode2", { plugins: [] });
      await succeed([bin, command], stage);
      skipSdkInstall(stage);
      assert.deepEqual(faultsOf(stage, [await runPrompt(stage, "go")]), []);
    });
  }
}
