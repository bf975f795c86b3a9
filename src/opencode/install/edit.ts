// The library finds the places to edit. Its own `modify` would reformat lines, and drop or move comments.
import { applyEdits, createScanner, findNodeAtLocation, type JSONPath, type Node, parseTree } from "jsonc-parser";
import type { Runtime } from "../../runtime/mod.ts";
import type { ConfigFile } from "./config.ts";

const EMPTY = '{\n  "$schema": "https://opencode.ai/config.json"\n}\n';

const treeOf = (text: string) => parseTree(text, [], { allowTrailingComma: true });
const endOf = ({ offset, length }: Node) => offset + length;
const lineEndOf = (text: string) => text.includes("\r\n") ? "\r\n" : "\n";
/** The part of its line that comes before an offset. */
const before = (text: string, offset: number) => text.slice(text.lastIndexOf("\n", offset - 1) + 1, offset);

/** Finds a value. Of two top-level keys with one name the last counts, where the library would take the first. */
function nodeAt(text: string, [key, ...rest]: JSONPath): Node | undefined {
  const value = treeOf(text)?.children?.findLast(({ children }) => children?.[0]?.value === key)?.children?.[1];
  return value && findNodeAtLocation(value, rest);
}

/** The offset of the comma that follows a member, if one does. */
function commaAfter(text: string, member: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(member));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

/** Adds a last member to a list or an object, laid out as the others are. */
function append(text: string, container: Node, member: string): string {
  const last = container.children!.at(-1);
  const close = endOf(container) - 1;
  const offset = text.slice(0, close).trimEnd().length;
  const margin = before(text, last?.offset ?? close);
  const indent = /^[ \t]*/.exec(margin)![0] + (last && !margin.trim() ? "" : "  ");
  const gap = text.slice(offset, close).includes("\n") ? lineEndOf(text) + indent : last ? " " : "";
  const hasTrailingComma = last && commaAfter(text, last) !== undefined;
  const added = `${text.slice(0, offset)}${gap}${member}${hasTrailingComma ? "," : ""}${text.slice(offset)}`;
  return last && !hasTrailingComma ? applyEdits(added, [{ offset: endOf(last), length: 0, content: "," }]) : added;
}

/** Takes a member out, with one comma and the space before it. A line comment before it keeps its line end. */
function remove(text: string, member: Node): string {
  const siblings = member.parent!.children!;
  const previous = siblings[siblings.indexOf(member) - 1];
  const comma = commaAfter(text, member) ?? (previous && commaAfter(text, previous));
  const rest = text.slice(Math.max(endOf(member), (comma ?? 0) + 1));
  const mayJoin = before(text, member.offset).trim() || /^[ \t]*\r?\n/.test(rest);
  const offset = mayJoin && !text.slice(endOf(member), comma ?? 0).trim()
    ? text.slice(0, member.offset).trimEnd().length
    : member.offset;
  return applyEdits(text, [
    { offset, length: endOf(member) - offset, content: "" },
    ...comma === undefined ? [] : [{ offset: comma, length: 1, content: "" }],
  ]);
}

/** A config's text with one more plugin. */
export function withPlugin(given: string, specifier: string): string {
  const text = treeOf(given) ? given : `${given.trim() && given + lineEndOf(given)}${EMPTY}`;
  const list = nodeAt(text, ["plugin"]);
  const entry = JSON.stringify(specifier);
  return list ? append(text, list, entry) : append(text, treeOf(text)!, `"plugin": [${entry}]`);
}

/** A config's text without one plugin, and without its list if that is then bare. */
export function withoutPlugin(given: string, at: [string, number]): string {
  const text = remove(given, nodeAt(given, at)!);
  const property = nodeAt(text, [at[0]])!.parent!;
  return /^"\w+"\s*:\s*\[\s*\]$/.test(text.slice(property.offset, endOf(property))) ? remove(text, property) : text;
}

/** A config's text with another specifier in one place. */
export function withSpecifier(text: string, at: JSONPath, specifier: string): string {
  const { offset, length } = nodeAt(text, at)!;
  return applyEdits(text, [{ offset, length, content: JSON.stringify(specifier) }]);
}

/** Throws unless all these configs can be read, since any of them may hold the entry that matters. */
export function requireSound(configs: ConfigFile[]): void {
  const { file, fault } = configs.find(({ fault }) => fault) ?? {};
  if (fault) {
    throw new Error(
      `${file}${fault.line ? `:${fault.line}` : ""}: ${fault.cause} ${fault.remedy} Nothing was changed.`,
    );
  }
}

/** A config's text as it is saved, or nothing when there is no such file. Throws if saving it again would damage it. */
export function textToEdit({ fs }: Runtime, file: string): string {
  const text = fs.stat(file) ? fs.readText(file) : "";
  if (text.includes("\uFFFD")) throw new Error(`${file} is not UTF-8. Save it as UTF-8. Nothing was changed.`);
  return text;
}
