import { join } from "node:path";
import type { Case } from "./case.ts";
import { baseEnvironment, configure, copyPlugin } from "./environment.ts";
import type { Host } from "./hosts.ts";
import { type Layout, layOut, removeFolder } from "./layout.ts";
import { type Model, startModel } from "./model.ts";
import { BUILT } from "./paths.ts";
import { execute } from "./process.ts";
import { TRANSLATORS } from "./translate.ts";

/** How to prepare a case. */
export interface StageOptions {
  /** OpenCode's plugin specifiers. Default: a copy of the built package, which a new build cannot disturb. */
  plugins?: string[];
  /** Leaves the case's folder behind. */
  keep?: boolean;
}

/** All that a host needs to start. Declare it with `await using`, which stops the model and removes the files. */
export interface Stage extends Layout, AsyncDisposable {
  host: Host;
  model: Model;
  /** The host's whole environment. */
  env: Record<string, string>;
  /** The folder in which the host starts. */
  cwd: string;
  /** How long the host may run. */
  seconds: number;
}

/** Lays out a case, starts its model, configures the host and runs the case's `setup`. */
export async function openStage(template: Case, host: Host, options: StageOptions = {}): Promise<Stage> {
  const layout = layOut(template);
  const { root, dirs, spec } = layout;
  const model = startModel(spec.model, TRANSLATORS[host]);
  async function close(): Promise<void> {
    await model.close();
    if (!options.keep) removeFolder(root);
  }
  try {
    const plugins = options.plugins ?? (host === "claude" ? [] : [copyPlugin(BUILT, join(root, "bridge"))]);
    const env = { ...baseEnvironment(layout, host), ...configure(host, layout, model.url, plugins) };
    const setup = spec.setup && await execute(["bash", "-c", spec.setup], { cwd: dirs.project, env });
    if (setup && setup.code !== 0) throw new Error(`The case's setup failed: ${setup.stderr}`);
    const cwd = join(dirs.project, spec.cwd ?? "");
    return { ...layout, host, model, env, cwd, seconds: spec.seconds ?? 120, [Symbol.asyncDispose]: close };
  } catch (error) {
    await close();
    throw error;
  }
}
