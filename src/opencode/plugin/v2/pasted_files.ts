import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { fileAt, readSmallText, type Runtime } from "../../../runtime/mod.ts";
import type { Rule } from "../../../setup/mod.ts";
import type { SessionHooks } from "./api.ts";
import type { V2 } from "./state.ts";

// `opencode run -f` reads a file in the client and sends its content under its bare name. To know whether a deny covers
// it, the file must be found again.

const PASTED = /<file name="([^"\n]+)">\n/g;
/** The most entries that are looked at in one folder tree. */
const MOST_ENTRIES = 50_000;

/** The files of one name in and below a folder, the nearest first. */
function filesNamed({ fs }: Runtime, top: string, name: string): string[] {
  const found: string[] = [];
  const folders = [top];
  let seen = 0;
  for (const folder of folders) {
    try {
      for (const entry of fs.list(folder)) {
        if (++seen > MOST_ENTRIES) return found;
        if (entry.kind !== "directory" && entry.name === name) found.push(join(folder, name));
        if (entry.kind === "directory" && !/^(\.git|node_modules)$/.test(entry.name)) {
          folders.push(join(folder, entry.name));
        }
      }
    } catch {
      // What cannot be listed is a file, or could not have been attached.
    }
  }
  return found;
}

/** The file or folder that a Read rule names before its first wildcard. */
function placeOf({ specifier = "", base }: Rule, project: string, home: string): string {
  const lead = specifier.replace(/[^/]*[*?[].*/s, "");
  if (lead.startsWith("~")) return join(home, lead.slice(1));
  return lead.startsWith("//") ? lead.slice(1) : lead.startsWith("/") ? join(base, lead) : resolve(project, lead);
}

/** The files that an attachment of this name could be, where a rule could deny it. */
function candidatesFor({ folder: { runtime, loaded } }: V2, name: string): string[] {
  const { permissions, places: { project, home } } = loaded.setup;
  const rules = permissions.deny.filter(({ tool }) => tool === "Read");
  if (rules.length === 0) return [];
  const places = new Set([project, ...rules.map((rule) => placeOf(rule, project, home))]);
  return [...places].flatMap((place) => place.endsWith(name) ? place : filesNamed(runtime, place, name));
}

/** Takes the files that may not be read out of a prompt, whether they are attached or pasted into its text. */
export function dropRefusedFiles(v2: V2, { sessionID, prompt }: SessionHooks["prompt"]): void {
  const { runtime } = v2.folder;
  const isRefused = (path: string) => !v2.bridge.mayAttach(sessionID, path);
  prompt.files = prompt.files?.filter(({ uri, name }) => {
    if (uri.startsWith("file:")) return !isRefused(fileURLToPath(uri));
    const size = Math.floor(uri.slice(uri.indexOf(",") + 1).replace(/=+$/, "").length * 3 / 4);
    return !name ||
      ![name, ...candidatesFor(v2, name).filter((file) => fileAt(runtime, file)?.size === size)].some(isRefused);
  });

  for (const name of new Set(Array.from(prompt.text.matchAll(PASTED), (match) => match[1]!))) {
    const opening = `<file name="${name}">\n`;
    let isFound = false;
    for (const file of new Set(candidatesFor(v2, name))) {
      const content = readSmallText(runtime.fs, file);
      const pasted = ["", "\uFEFF"].map((mark) => `${opening}${mark}${content}\n</file>`)
        .find((text) => content !== undefined && prompt.text.includes(text));
      isFound ||= !!pasted;
      if (pasted && isRefused(file)) prompt.text = prompt.text.replaceAll(pasted, "").trim();
    }
    // A file from elsewhere is judged by its name. Its end cannot be told from its content, so all after it goes too.
    if (!isFound && isRefused(name)) prompt.text = prompt.text.slice(0, prompt.text.indexOf(opening)).trim();
  }
}
