import { cpSync, existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Case } from "./case.ts";
import { type Host, type OpenCode, searchPath } from "./hosts.ts";
import { type Layout, writeFile } from "./layout.ts";
import type { Wire } from "./wires/mod.ts";

/** Builds an environment from nothing, so that no account or setting of this machine reaches a program. */
export function baseEnvironment({ dirs, spec }: Layout, ...hosts: Host[]): Record<string, string> {
  return {
    PATH: searchPath(...hosts),
    HOME: dirs.home,
    TMPDIR: dirs.tmp,
    CLAUDE_CODE_TMPDIR: dirs.tmp,
    XDG_RUNTIME_DIR: dirs.tmp,
    OUT: dirs.out,
    SHELL: "/bin/bash",
    LANG: "C.UTF-8",
    TERM: "xterm-256color",
    ...spec.env,
  };
}

/** Points a host at the scripted model, with updates and downloads off. Returns the variables that it needs. */
export function configure(host: Host, layout: Layout, modelUrl: string, plugins: string[]): Record<string, string> {
  if (host === "claude") {
    return {
      ANTHROPIC_BASE_URL: modelUrl,
      ANTHROPIC_API_KEY: "placeholder",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
    };
  }
  writeOpenCodeConfig(host, layout, modelUrl, plugins);
  return { OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_DISABLE_AUTOUPDATE: "1", OPENCODE_DISABLE_LSP_DOWNLOAD: "1" };
}

/** Version 2 reads the syntax of version 1 too. */
function writeOpenCodeConfig(host: OpenCode, layout: Layout, modelUrl: string, plugins: string[]): void {
  const { root, dirs, spec } = layout;
  // A link would not do: the runtime would follow it and load the module once.
  const specifiers = spec.pluginTwice && plugins[0]
    ? [...plugins, copyPlugin(plugins[0], join(root, "second-bridge"))]
    : plugins;
  writeFile(join(dirs.home, ".config/opencode/opencode.json"), {
    $schema: "https://opencode.ai/config.json",
    autoupdate: false,
    share: "disabled",
    ...provider(spec, { baseURL: `${modelUrl}/v1`, apiKey: "placeholder" }),
    plugin: specifiers.map((specifier) => spec.pluginOptions ? [specifier, spec.pluginOptions] : specifier),
    ...spec.opencodeConfig,
    ...(host === "opencode2" && spec.opencode2Config),
  });
  // Version 2 finds a plugin's terminal part by itself.
  if (host === "opencode" && plugins[0]) writeFile(join(dirs.home, ".config/opencode/tui.json"), { plugin: plugins });
  skipSdkInstall(layout);
}

/** The provider and model that make OpenCode speak each wire. One that OpenCode does not know names its package. */
const PROVIDERS: Record<Wire, { id: string; model: string; npm?: string }> = {
  anthropic: { id: "anthropic", model: "claude-sonnet-4-5" },
  chat: { id: "local", model: "qwen3-coder", npm: "@ai-sdk/openai-compatible" },
  responses: { id: "openai", model: "gpt-5.4" },
  gemini: { id: "google", model: "gemini-3.1-pro-preview" },
};

/** OpenCode compacts a conversation only when it knows the model's window. */
const LIMIT = { context: 200_000, output: 8000 };
/** It sends images only to a model that is known to take them. */
const MODALITIES = { input: ["text", "image"], output: ["text"] };

function provider(spec: Case, options: object): object {
  const { wire = "anthropic", opencodeModel } = spec;
  const { id, model: usual, npm } = PROVIDERS[wire];
  if (wire === "anthropic") {
    if (!opencodeModel) return { model: `${id}/${usual}`, provider: { [id]: { options } } };
    const local = { npm: "@ai-sdk/anthropic", options, models: { [opencodeModel]: {} } };
    return { model: `local/${opencodeModel}`, provider: { local } };
  }
  // From GPT-5 on, a model gets a patch tool in place of these two.
  const needsEditTools = /"(Edit|Write)"/.test(JSON.stringify([spec.model, spec.expect]));
  const model = opencodeModel ?? (wire === "responses" && needsEditTools ? "gpt-4.1" : usual);
  const unlisted = (npm || opencodeModel) && { npm, models: { [model]: { limit: LIMIT, modalities: MODALITIES } } };
  return { model: `${id}/${model}`, provider: { [id]: { options, ...unlisted } } };
}

/** Copies a plugin's folder, given as a path or a URL. Returns the copy's specifier. */
export function copyPlugin(plugin: string, copy: string): string {
  cpSync(plugin.startsWith("file:") ? fileURLToPath(plugin) : plugin, copy, { recursive: true, dereference: true });
  return pathToFileURL(copy).href;
}

/** Makes OpenCode's plugin SDK look installed in each config folder that exists, or OpenCode would download it. */
export function skipSdkInstall({ dirs }: Layout): void {
  const manifest = { dependencies: { "@opencode-ai/plugin": "*" } };
  for (const folder of [join(dirs.home, ".config/opencode"), join(dirs.project, ".opencode")]) {
    if (!existsSync(folder)) continue;
    writeFile(join(folder, "package.json"), manifest);
    writeFile(join(folder, "package-lock.json"), { lockfileVersion: 3, packages: { "": manifest } });
    mkdirSync(join(folder, "node_modules"), { recursive: true });
  }
}
