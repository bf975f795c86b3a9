import { createHash } from "node:crypto";
import { dirname, join, relative, sep } from "node:path";
import manifest from "../../../deno.json" with { type: "json" };
import type { Runtime } from "../../runtime/mod.ts";
import { ancestry, isInside, kindAt, readJson } from "../../setup/mod.ts";
import { type FileTexts, PLUGIN_PARTS, readBuilt, type RunningPackage, writeFiles } from "./copy.ts";

/** The digest of each file as we last wrote it, by which an edit is noticed. */
const RECORD = "written.json";

const SERVER_ENTRY =
  `// OpenCode 2 fails a plugin whose id it has already seen, and a user may have installed the bridge too.
import plugin from "./index.js";

export default { ...plugin, id: "claude-bridge-project" };
`;

const keyOf = (copy: string, file: string) => relative(copy, file).replaceAll(sep, "/");
const recordOf = (runtime: Runtime, copy: string) =>
  readJson({ runtime, diagnostics: [] }, "settings", join(copy, RECORD)) ?? {};
/** Git may change line ends, which is no edit. */
const digestOf = (text: string) =>
  createHash("sha256").update(text.replaceAll("\r\n", "\n")).digest("hex").slice(0, 16);

/** The plugin alone, as files for a repository to commit. */
export function projectFiles(running: RunningPackage, copy: string): FileTexts {
  const { name, version, license } = manifest;
  const exports = { ".": "./server.js", "./server": "./server.js", "./tui": "./tui.js" };
  const own = { name, version, license, private: true, type: "module", main: "./outdated.js", exports };
  return new Map([
    [join(copy, "package.json"), `${JSON.stringify(own, null, 2)}\n`],
    [join(copy, ".gitignore"), "# OpenCode's own .gitignore would leave some of these files out.\n!*\n"],
    [join(copy, ".gitattributes"), "* linguist-generated text eol=lf\n"],
    ...readBuilt(running, PLUGIN_PARTS, copy),
    [join(copy, "server.js"), SERVER_ENTRY],
  ]);
}

/** Whether a file is one that we wrote. */
export const wasWritten = (runtime: Runtime, copy: string, file: string): boolean =>
  keyOf(copy, file) in recordOf(runtime, copy);

/** Those of the files that someone else has created or edited, and that writing would therefore destroy. */
export function editedFiles(runtime: Runtime, copy: string, files: FileTexts): string[] {
  const record = recordOf(runtime, copy);
  return [...files].filter(([file, text]) =>
    kindAt(runtime, file) && ![record[keyOf(copy, file)], digestOf(text)].includes(digestOf(runtime.fs.readText(file)))
  ).map(([file]) => file);
}

/** Throws when a link would lead a write out of the repository. */
export function requireInside({ fs }: Runtime, root: string, files: string[]): void {
  const link = files.flatMap(ancestry)
    .find((path) => isInside(root, path) && fs.readLink(path) && !isInside(root, fs.realPath(path) ?? dirname(root)));
  if (link) throw new Error(`${link} is a link that leaves the repository. Remove the link. Nothing was changed.`);
}

/** Writes and records a repository's files, removes the chunks of an earlier copy, and tells whether anything changed. */
export function writeProjectFiles(runtime: Runtime, copy: string, files: FileTexts): boolean {
  requireInside(runtime, dirname(dirname(copy)), [...files.keys(), join(copy, RECORD)]);
  const earlier = recordOf(runtime, copy);
  const changed = writeFiles(runtime, files);
  const chunks = runtime.fs.list(join(copy, "plugin")).map(({ name }) => join(copy, "plugin", name));
  for (const chunk of chunks.filter((file) => !files.has(file) && keyOf(copy, file) in earlier)) {
    runtime.fs.remove(chunk);
    delete earlier[keyOf(copy, chunk)];
  }
  const record = {
    ...earlier,
    ...Object.fromEntries([...files].map(([file, text]) => [keyOf(copy, file), digestOf(text)])),
  };
  writeFiles(runtime, new Map([[join(copy, RECORD), `${JSON.stringify(record, null, 2)}\n`]]));
  return changed;
}
