import assert from "node:assert/strict";
import { join } from "node:path";
import { CASES, judgeCase } from "../../scripts/harness/mod.ts";

/** One case of each area. None calls `jq`, which a machine may lack. */
export const SAMPLE = [
  "agents/tools-string-withholds-the-rest",
  "commands/inline-shell-output-is-inserted",
  "hooks/pre-tool-exit-2-blocks",
  "hooks/stop-loop-is-capped",
  "mcp/project-server-from-mcp-json",
  "memory/imports-are-followed",
  "permissions/read-deny-hides-files-from-grep-and-glob",
  "plugins/skill-with-supporting-file",
  "policy/untrusted-project-runs-nothing",
  "skills/description-first-body-on-demand",
];

/** Each host has a test file of its own, so that the two run side by side. */
export function testSample(host) {
  for (const name of SAMPLE) {
    Deno.test(`The case ${name} holds on ${host}`, async () => {
      const { status, notes } = await judgeCase(join(CASES, `${name}.json`), host);
      assert.equal(status, "passed", notes.join("\n"));
    });
  }
}
