import assert from "node:assert/strict";
import { join } from "node:path";
import { CASES, judgeCase } from "../../scripts/harness/mod.ts";

/** A few cases, since `conformance` runs them all. None calls `jq`, which a machine may lack. */
export const SAMPLE = [
  "agents/tools-string-withholds-the-rest",
  "hooks/pre-tool-exit-2-blocks",
  "mcp/project-server-from-mcp-json",
  "permissions/read-deny-hides-files-from-grep-and-glob",
  "policy/untrusted-project-runs-nothing",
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
