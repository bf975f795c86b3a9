import assert from "node:assert/strict";
import * as fc from "fast-check";
import { cutRow, rowsOfOutput, wrapLine } from "../../src/opencode/plugin/tui/spans.ts";

const textOf = (spans) => spans.map(({ text }) => text).join("");
const widthOf = (text) => [...text].reduce((sum, each) => sum + (each > "\u3000" ? 2 : 1), 0);

Deno.test("Colours and styles are read in every spelling, and last across lines", () => {
  const styled = (output) =>
    rowsOfOutput(output).flat().map((
      { text, foreground, background, styles },
    ) => [text, foreground, background, ...styles]);
  assert.deepEqual(styled("\x1b[1;32ma\r\nb\x1b[mc\x1b[91;48;5;200md\x1b[0;7;38:2::1:2:3me\x1b[0;38;2;9;9;999mf"), [
    ["a", 2, undefined, "BOLD"],
    ["b", 2, undefined, "BOLD"],
    ["c", undefined, undefined],
    ["d", 9, 200],
    ["e", [1, 2, 3], undefined, "INVERSE"],
    ["f", undefined, undefined],
  ]);
});

Deno.test("Other escape codes are dropped with what they carry, and the text around them stays", () => {
  const output =
    "\x1b[2J\x1b[Hm\x1b]0;title\x07a\x1b]8;;https://example.com\x1b\\in\x1b]8;;\x1b\\\x1b[?1049h\x1bc\x1b(0\t.\b";
  assert.deepEqual(rowsOfOutput(output).map(textOf), ["main ."]);
});

Deno.test("No output leaves a control character, a row that is too wide, or a wrapped line that lost text", () => {
  const piece = fc.constantFrom(
    "\x1b",
    "[",
    "]",
    "m",
    "3",
    "8",
    ";",
    ":",
    "\x07",
    "\x9b",
    "\r",
    "\n",
    " ",
    "a",
    "漢",
    "😀",
    "\u202e",
  );
  fc.assert(
    fc.property(
      fc.string({ unit: piece, maxLength: 60, size: "max" }),
      fc.integer({ min: 2, max: 12 }),
      (output, columns) => {
        for (const row of rowsOfOutput(output)) {
          const text = textOf(row);
          assert.doesNotMatch(text, /[\p{Cc}\u202e]/u);
          const cut = textOf(cutRow(row, columns, widthOf));
          assert.ok(widthOf(cut) <= columns && (cut === text || cut.endsWith("…")) && cut.isWellFormed());
          const lines = wrapLine(text, columns, widthOf);
          assert.ok(lines.join("") === text && lines.every((line) => widthOf(line) <= columns));
        }
      },
    ),
    { seed: 3, numRuns: 1000 },
  );
});
