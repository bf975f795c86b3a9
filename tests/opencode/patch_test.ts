import assert from "node:assert/strict";
import * as fc from "fast-check";
import { callsOfPatch } from "../../src/opencode/tools/patch.ts";

const calls = (lines, end = "\n") =>
  callsOfPatch(["*** Begin Patch", ...lines, "*** End Patch"].join(end), (path) => `/p/${path}`, () => "one\ntwo\n");

Deno.test("a patch is an Edit for each hunk and a Write for each new file", async (t) => {
  await t.assertSnapshot(calls([
    ...["*** Add File: new.txt", "+a", "+b"],
    ...["*** Update File: a.txt", "@@", " one", "-two", "+2", "@@ later", "-x", "+y"],
    ...["*** Update File: b.txt", "*** Move to: c.txt", "@@", "-two", "+$&"],
    "*** Delete File: gone.txt",
  ]));
});

Deno.test("every file that a patch names is in a call, however the patch is spaced", () => {
  const section = fc.record({
    kind: fc.constantFrom("Add File", "Update File", "Delete File", "Move to"),
    path: fc.stringMatching(/^\w[\w ./]{0,8}\w$/),
    space: fc.constantFrom("", " ", "\t"),
    body: fc.array(fc.constantFrom("@@", "+a", "-b", " c", "", "*** End of File")),
  });
  fc.assert(
    fc.property(fc.array(section), fc.constantFrom("\n", "\r\n"), (sections, end) => {
      const lines = sections.flatMap((
        { kind, path, space, body },
      ) => [`${space}*** ${kind}:${space}${path}${space}`, ...body]);
      const touched = new Set(calls(lines, end).map(({ input }) => input.file_path));
      assert.deepEqual(touched, new Set(sections.map(({ path }) => `/p/${path}`)));
    }),
    { seed: 11, numRuns: 300 },
  );
});
