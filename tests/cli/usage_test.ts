import assert from "node:assert/strict";
import { COMMANDS } from "../../src/cli/usage.ts";
import { user } from "./support.ts";

Deno.test("The program and each command have help with examples", async (t) => {
  await t.assertSnapshot(await user().session("--help", ...Object.keys(COMMANDS).map((name) => `${name} --help`)));
});

Deno.test("Wrong usage exits with 2 and points to the help", async (t) => {
  const { session, cli } = user();
  await t.assertSnapshot(
    await session(
      "docter",
      "constructor",
      "doctor --opencode 3",
      "try",
      "try Bsh ls",
      "try Bash git push",
      "try Bash",
      "try Stop now",
      "try mcp__a__b text",
      { line: "try Stop", piped: "[1" },
    ),
  );
  for (const line of ["", "doctor --jsno", "doctor extra", "doctor --opencode"]) {
    const { code, text } = await cli(line);
    assert.equal(code, 2);
    assert.match(text, /^\(stderr\) .*--help/s);
  }
});

Deno.test("Colour is for a screen, and NO_COLOR switches it off", async () => {
  const isColoured = async (env, screen) => (await user({}, { env }).cli("doctor", { screen })).text.includes("\x1b[");
  assert.deepEqual(
    [await isColoured({}, true), await isColoured({}, false), await isColoured({ NO_COLOR: "1" }, true)],
    [true, false, false],
  );
});
