import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import { dirname, join } from "node:path";
import { createPolicy } from "../../src/permissions/mod.ts";
import { nodeFileSystem } from "../../src/runtime/node_fs.ts";
import { parseRule } from "../../src/setup/rule.ts";

export const emptyDisk = { realPath: () => undefined, readLink: () => undefined, list: () => [] };

export function rules(texts = [], base = "/p", file = "settings.json") {
  return texts.map((text) => typeof text === "string" ? parseRule(text, base, file) : text);
}

export function policyOf(settings, { fs = emptyDisk, platform = "linux", project = "/p", home = "/h" } = {}) {
  const [allow, ask, deny] = [settings.allow, settings.ask, settings.deny].map((list) => rules(list, project));
  return createPolicy({ fs, platform }, { additionalDirectories: [], ...settings, allow, ask, deny }, {
    project,
    home,
  });
}

/** Runs `test` on a real folder. A value that starts with `->` makes a link. */
export function onDisk(files, test) {
  const root = fs.realpathSync(fs.mkdtempSync(join(os.tmpdir(), "permissions-")));
  try {
    for (const [name, text] of Object.entries(files)) {
      const path = join(root, name);
      fs.mkdirSync(dirname(path), { recursive: true });
      if (text.startsWith("->")) fs.symlinkSync(text.slice(2), path);
      else fs.writeFileSync(path, text);
    }
    test({ fs: nodeFileSystem, project: join(root, "p"), home: join(root, "h"), root });
  } finally {
    fs.rmSync(root, { recursive: true });
  }
}

export const bash = (command, cwd?) => ({ tool: "Bash", input: { command }, cwd });
export const read = (file_path) => ({ tool: "Read", input: { file_path } });
export const write = (file_path) => ({ tool: "Write", input: { file_path } });

/** Checks calls, grouped by the effect that each must have. A string is a Bash line. */
export function assertEffects(policy, expected, grants?) {
  const wrong = Object.entries(expected).flatMap(([want, calls]) =>
    calls.flatMap((call) => {
      const { effect } = policy.decide(typeof call === "string" ? bash(call) : call, grants);
      return effect === want ? [] : `${JSON.stringify(call)}: ${effect}, not ${want}`;
    })
  );
  assert.deepEqual(wrong, []);
}
