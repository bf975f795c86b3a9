import { basename, dirname, join } from "node:path";
import { EVENTS, HOOK_EVENTS } from "../../claude/mod.ts";
import type { Runtime } from "../../runtime/mod.ts";
import { parseJson, readJsonText, report } from "../files.ts";
import { realOr } from "../places.ts";
import type { Loading } from "../progress.ts";
import type { Diagnostic, Hook, WatchedFile } from "../types.ts";
import { type Fields, fieldsOf, stringsOf } from "../values.ts";
import { entriesIfAny } from "../walk.ts";
import { reportIgnoredSettings, withoutUntrusted, wrongType } from "./checks.ts";
import { parseHooks } from "./hooks.ts";

/** One settings file that Claude Code accepts. */
export interface SettingsFile {
  /** Whose it is. */
  scope: "user" | "project" | "local" | "managed";
  /** Where it is. */
  file: string;
  /** Whether what it holds may execute or loosen. */
  trusted: boolean;
  /** Its settings, less those that wait for trust. */
  values: Fields;
  /** Its hooks, whether or not they are in force. */
  hooks: Hook[];
}

const SOURCES: Record<SettingsFile["scope"], WatchedFile["source"]> = {
  user: "user_settings",
  project: "project_settings",
  local: "local_settings",
  managed: "policy_settings",
};

/** The guards of a file. The text may not parse, so its keys are looked for as words. */
function guardsIn(text: string): string {
  const has = (key: string) => text.includes(`"${key}"`);
  return [
    ...["deny", "ask"].filter(has).map((list) => `${list} rules`),
    ...HOOK_EVENTS.filter((event) => (EVENTS[event].guard || EVENTS[event].blocks) && has(event)).map((event) =>
      `${event} hooks`
    ),
  ].join(", ");
}

/** What dropping a file costs. */
function loss(text: string): string {
  const guards = guardsIn(text);
  return ` As in Claude Code, the whole file is ignored${guards && `, so these are inactive: ${guards}`}.`;
}

function reportGuardsOfRoot({ runtime, places, diagnostics }: Loading): void {
  const subject = { kind: "settings", file: join(places.root, ".claude", "settings.json"), unguarded: true } as const;
  const text = readJsonText({ runtime, diagnostics: [] }, subject) ?? "";
  if (!guardsIn(text)) return;
  const cause = `This session started in a subfolder.${loss(text)}`;
  report({ runtime, diagnostics }, "warning", subject, cause, "Start at the repository's root.");
}

/** What is on disk for a settings file. */
export type SettingsText =
  /** `text` is `undefined` when there is no such file. */
  | { readable: true; text: string | undefined }
  | { readable: false; problem: Diagnostic };

/** Reads a settings file from disk as a load does. */
export function readSettingsText(runtime: Runtime, file: string): SettingsText {
  const diagnostics: Diagnostic[] = [];
  const text = readJsonText({ runtime, diagnostics }, { kind: "settings", file, unguarded: true });
  return diagnostics[0] ? { readable: false, problem: diagnostics[0] } : { readable: true, text };
}

function readSettingsFile(loading: Loading, scope: SettingsFile["scope"], file: string): SettingsFile | undefined {
  const { runtime, settingsTexts, diagnostics, watched } = loading;
  if (!settingsTexts.has(file)) {
    const read = readSettingsText(runtime, file);
    if (read.readable) settingsTexts.set(file, read.text);
    else diagnostics.push(read.problem);
  }
  const text = settingsTexts.get(file);
  const parsed = text === undefined ? undefined : parseSettings(loading, scope, file, text);
  const isAbsent = text === undefined && settingsTexts.has(file);
  watched.push({ file, source: SOURCES[scope], ...!parsed && !isAbsent && { invalid: true } });
  return parsed;
}

function parseSettings(
  loading: Loading,
  scope: SettingsFile["scope"],
  file: string,
  text: string,
): SettingsFile | undefined {
  const subject = { kind: "settings", file, unguarded: true } as const;
  const values = parseJson(loading, subject, text, loss(text));
  if (!values) return undefined;

  const { hooks, brokenGuard } = parseHooks(loading, values.hooks, { scope, file });
  const wrong = wrongType(values) ?? (brokenGuard && { key: brokenGuard, flaw: "is malformed" });
  if (wrong) {
    const line = text.slice(0, text.indexOf(`"${wrong.key}"`)).split("\n").length;
    const cause = `"${wrong.key}" ${wrong.flaw}.${loss(text)}`;
    return report(loading, "error", { ...subject, line }, cause, "Correct that setting.");
  }
  reportIgnoredSettings(loading, { scope, file }, values);
  const trusted = scope === "user" || scope === "managed" || !!loading.trust.by;
  return { scope, file, trusted, hooks, values: trusted ? values : withoutUntrusted(loading, file, values) };
}

/** Reads the settings files of every scope, the lowest rank first. */
export function readSettingsFiles(loading: Loading): SettingsFile[] {
  const { runtime, places: { config, project, root, checkout, managed } } = loading;
  if (root !== project) reportGuardsOfRoot(loading);
  const user = join(config, "settings.json");
  const shared = join(project, ".claude", "settings.json");
  const locals = new Set(runtime.platform === "win32" ? [project] : [project, checkout]);
  const parts = join(managed, "managed-settings.d");
  // A part whose removal is not in force yet is no longer on disk.
  const known = [...loading.settingsTexts.keys()].filter((file) => dirname(file) === parts).map((file) =>
    basename(file)
  );
  const partNames = [...new Set([...entriesIfAny(loading, "settings", parts).map(({ name }) => name), ...known])]
    .filter((name) => name.endsWith(".json") && !name.startsWith(".")).sort();
  return [
    readSettingsFile(loading, "user", user),
    realOr(runtime, config) === dirname(shared) ? undefined : readSettingsFile(loading, "project", shared),
    ...[...locals].map((folder) => readSettingsFile(loading, "local", join(folder, ".claude", "settings.local.json"))),
    readSettingsFile(loading, "managed", join(managed, "managed-settings.json")),
    ...partNames.map((name) => readSettingsFile(loading, "managed", join(parts, name))),
  ].filter((file) => file !== undefined);
}

/** A scalar setting: the highest rank wins. */
export function winning(files: SettingsFile[], key: string): unknown {
  return files.findLast(({ values }) => values[key] !== undefined)?.values[key];
}

/** A map setting: the highest rank wins, key by key. */
export function merged(files: SettingsFile[], key: string): Fields {
  return Object.fromEntries(files.flatMap(({ values }) => Object.entries(fieldsOf(values[key]))));
}

/** A list setting: the files add up. */
export function pooled(files: SettingsFile[], key: string): string[] {
  return [...new Set(files.flatMap(({ values }) => stringsOf(values[key])))];
}

/** The organisation's files, which alone may set some keys. */
export function managedFiles(files: SettingsFile[]): SettingsFile[] {
  return files.filter(({ scope }) => scope === "managed");
}
