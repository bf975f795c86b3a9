import type { LanguageServer } from "../../../setup/types.ts";
import type { Config } from "./api.ts";

const BUILT_IN =
  "deno,typescript,vue,eslint,oxlint,biome,gopls,ruby-lsp,ty,pyright,elixir-ls,zls,csharp,razor,fsharp,sourcekit-lsp," +
  "rust,clangd,svelte,astro,jdtls,kotlin-ls,yaml-ls,lua-ls,php intelephense,prisma,dart,ocaml-lsp,bash,terraform," +
  "texlab,dockerfile,gleam,clojure-lsp,nixd,tinymist,haskell-language-server,julials";

/** Adds plugins' language servers, unless the user has switched OpenCode's support for them off. */
export function addLanguageServers(config: Config, servers: LanguageServer[]): void {
  if (servers.length === 0 || config.lsp === false) return;
  // Any entry switches on all of OpenCode's own servers, which download and run programs that nobody asked for.
  const own = config.lsp ?? Object.fromEntries(BUILT_IN.split(",").map((id) => [id, { disabled: true }]));
  const added = servers.map((
    { name, plugin, command, extensions, env, initializationOptions: initialization },
  ) => [`${plugin?.name}:${name}`, { command, extensions, env, ...initialization && { initialization } }]);
  config.lsp = { ...Object.fromEntries(added), ...own === true ? {} : own };
}
