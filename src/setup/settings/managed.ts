/**
 * The organisation's limits on where items and plugins may come from.
 *
 * @module
 */
import { matchesWildcard } from "../../text/start.ts";
import { type ProblemSite, type Reader, report } from "../files.ts";
import type { Scope, Skill } from "../types.ts";
import { type Fields, fieldsOf, isString, listOf, stringsOf, textOf } from "../values.ts";
import { managedFiles, merged, type SettingsFile, winning } from "./scopes.ts";

/** What `strictPluginOnlyCustomization` can keep to plugins and the organisation. */
export type Surface = "skills" | "agents" | "hooks" | "mcp";

/** Whether `strictPluginOnlyCustomization` shuts a scope out of a surface. */
export function isLocked(files: SettingsFile[], surface: Surface, scope: Scope): boolean {
  if (scope === "managed" || scope === "plugin") return false;
  return managedFiles(files).some(({ values: { strictPluginOnlyCustomization: locks } }) =>
    locks === true || stringsOf(locks).includes(surface)
  );
}

/** Reports something that {@linkcode isLocked} leaves out. */
export function reportLocked(reader: Reader, subject: ProblemSite): undefined {
  return report(
    reader,
    "info",
    subject,
    "It is switched off by strictPluginOnlyCustomization.",
    "Ask your administrator.",
  );
}

/** The marketplaces that settings files declare, by name. */
export function declaredMarketplaces(files: SettingsFile[]): Fields {
  return { ...merged(files, "additionalMarketplaces"), ...merged(files, "extraKnownMarketplaces") };
}

/** Under `allowManagedPermissionRulesOnly`, takes `allowed-tools` from each skill that is not the organisation's. */
export function dropUnmanagedGrants(reader: Reader, files: SettingsFile[], skills: Skill[]): void {
  const managed = managedFiles(files);
  if (!winning(managed, "allowManagedPermissionRulesOnly")) return;
  const vouchedFor = Object.keys(declaredMarketplaces(managed));
  for (const skill of skills) {
    const { kind, name, file, scope, plugin, allowedTools } = skill;
    const isManaged = scope === "managed" || vouchedFor.some((market) => plugin?.id.endsWith(`@${market}`));
    if (isManaged || !allowedTools.length) continue;
    skill.allowedTools = [];
    const cause = "Its allowed-tools are ignored, as allowManagedPermissionRulesOnly is set.";
    report(reader, "info", { kind, name, file }, cause, "Ask your administrator.");
  }
}

/** Where a marketplace comes from, in the form in which two spellings are equal: `github.com/acme/plugins`. */
function addressOf({ source, repo, url, path, package: name }: Fields): string {
  const remote = source === "github" ? `github.com/${textOf(repo)}` : textOf(url);
  return remote?.toLowerCase().replace(/^([\w+]+:\/\/)?([^/@]*@)?([^/:]*)(:\d+(?=\/))?[:/]?/, "$3/").replace(
    /(\.git)?\/?$/,
    "",
  ) ??
    textOf(path ?? name ?? source)?.replace(/(?<=.)\/$/, "") ?? "";
}

function fitsExpression(pattern: unknown, text: string): boolean {
  try {
    return isString(pattern) && new RegExp(pattern).test(text);
  } catch {
    return false;
  }
}

function namesSource(entry: Fields, source: Fields): boolean {
  const isRemote = !!(source.repo ?? source.url);
  if (entry.source === "hostPattern") {
    return isRemote && fitsExpression(entry.hostPattern, addressOf(source).split("/")[0]!);
  }
  if (entry.source === "pathPattern") return !isRemote && fitsExpression(entry.pathPattern, textOf(source.path) ?? "");
  return matchesWildcard(addressOf(entry), addressOf(source)) && (entry.ref === undefined || entry.ref === source.ref);
}

/** Whether `strictKnownMarketplaces` and `blockedMarketplaces` let plugins load from a marketplace's source. */
export function permitsMarketplace(files: SettingsFile[], source: Fields): boolean {
  const managed = managedFiles(files);
  const names = (key: string) =>
    managed.some(({ values }) => listOf(values[key]).some((entry) => namesSource(fieldsOf(entry), source)));
  const allowLists = ["strictKnownMarketplaces", "allowedMarketplaces"].filter((key) => winning(managed, key));
  return !names("blockedMarketplaces") && (!allowLists.length || allowLists.some(names));
}
