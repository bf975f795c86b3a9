import { join, resolve } from "node:path";
import { type Runtime, xdgFolder } from "../runtime/start.ts";
import { ancestry, type Places } from "../setup/start.ts";
import type { ConfigLayout } from "./profile.ts";

/** The user's config folders, the lowest rank first. */
export function userConfigFolders(runtime: Runtime, { addsConfigDir }: ConfigLayout): string[] {
  const usual = xdgFolder(runtime, "config", "opencode");
  const chosen = runtime.env.OPENCODE_CONFIG_DIR;
  return chosen ? [...new Set([...addsConfigDir ? [usual] : [], resolve(chosen)])] : [usual];
}

/** The start folder and those above it in which OpenCode looks for a project's config, the lowest rank first. */
export function searchedFolders({ project, folders, repository }: Places, layout: ConfigLayout): string[] {
  return (repository && !layout.readsAboveRepository ? folders : ancestry(project)).toReversed();
}

/** Every folder that may hold a config file, agents, commands, skills and plugins, the lowest rank first. */
export function configFolders(runtime: Runtime, places: Places, layout: ConfigLayout): string[] {
  const parents = [...layout.readsHomeFolder ? [runtime.home] : [], ...searchedFolders(places, layout)];
  return [...new Set([...userConfigFolders(runtime, layout), ...parents.map((parent) => join(parent, ".opencode"))])];
}

/** The singular and the plural of a key or a folder's name, both of which OpenCode reads. */
export const bothNumbers = (noun: string): string[] => [noun, `${noun}s`];
