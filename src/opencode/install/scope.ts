import { dirname, join, relative, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { findPlaces, realOr } from "../../setup/places.ts";
import { type Context, UsageError } from "../../cli/context.ts";
import { type Config, projectConfigs, userConfigs, userFolders } from "./config.ts";
import { projectCopy, userCopy } from "./entries.ts";

/** Where an install goes: to the user, or with `--project` to the repository. */
export interface Scope {
  /** The repository, for `--project`. */
  root?: string;
  /** The folder of the bridge's copy. */
  copy: string;
  /** The configs that exist there, the lowest rank first. */
  configs: Config[];
  /** The config to create when there is none. */
  fresh: string;
  /** How a config names the copy. */
  specifierIn(config: string): string;
}

/** The scope that the flags choose. */
export function scopeOf({ runtime, directory, flags }: Context, version?: 1 | 2): Scope {
  if (!flags.project) {
    const folder = userFolders(runtime).at(-1)!;
    const copy = userCopy(runtime);
    const configs = userConfigs(runtime, folder, version);
    return { copy, configs, fresh: join(folder, "opencode.json"), specifierIn: () => pathToFileURL(copy).href };
  }
  const { root } = findPlaces(runtime, directory);
  if (root === realOr(runtime, runtime.home)) throw new UsageError("--project needs a project, not your home folder.");
  const copy = projectCopy(root);
  return {
    root,
    copy,
    configs: projectConfigs(runtime, root),
    fresh: join(dirname(copy), "opencode.json"),
    // A relative path holds in every clone.
    specifierIn: (config) => `./${relative(dirname(config), copy).replaceAll(sep, "/")}`,
  };
}
