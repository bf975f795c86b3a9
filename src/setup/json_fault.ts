type Expected = "value" | "key" | "colon" | "separator";

const HINTS: [RegExp, string][] = [
  [/^$/, "it ends too soon"],
  [/^(\/[/*]|#)/, "comments are not allowed"],
  [/^['\u201c\u201d]/, "text needs straight double quotes"],
  [/^"/, "a text has a bad backslash or no closing quote"],
];

/** The end of the string that starts at an offset, or of the text. */
function endOfString(text: string, at: number): number {
  for (at++; at < text.length && text[at] !== '"'; at++) if (text[at] === "\\") at++;
  return at + 1;
}

function isJson(token: string): boolean {
  try {
    JSON.parse(token);
    return true;
  } catch {
    return false;
  }
}

/** Finds where a text stops being JSON. The engines' own errors quote the text, and Bun's has no position. */
export function jsonFault(text: string): { line: number; fault: string } {
  const tokens = /[{}[\]:,"]|[^ \t\n{}[\]:,"]+|$/g;
  const closers: string[] = [];
  let expected: Expected = "value";
  let previous = { token: "", index: 0 };
  const at = (index: number, fault: string) => ({ line: text.slice(0, index).split("\n").length, fault });

  while (true) {
    const { index, 0: start } = tokens.exec(text) ?? { index: text.length, 0: "" };
    const token = start === '"' ? text.slice(index, tokens.lastIndex = endOfString(text, index)) : start;
    const closes = token === closers.at(-1);
    if (closes && previous.token === ",") return at(previous.index, "a comma follows the last entry");
    if (closes && (expected === "separator" || "{[".includes(previous.token))) {
      closers.pop();
      expected = "separator";
    } else if (expected === "value" && (token === "{" || token === "[")) {
      closers.push(token === "{" ? "}" : "]");
      expected = token === "{" ? "key" : "value";
    } else if (expected === "separator" && token === "," && closers.length) {
      expected = closers.at(-1) === "}" ? "key" : "value";
    } else if (expected === "colon" && token === ":") expected = "value";
    else if (!isJson(token)) {
      return at(index, HINTS.find(([sign]) => sign.test(token))?.[1] ?? "something is out of place");
    } else if (expected === "value") expected = "separator";
    else if (expected === "key" && start === '"') expected = "colon";
    else return at(index, expected === "separator" ? "a comma is missing" : "something is out of place");
    previous = { token, index };
  }
}
