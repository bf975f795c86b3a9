import { CARRIED, guarding, HARMLESS, type KeyRow, lostKey, minorKey } from "./keys.ts";

const OWN_CONFIG = "Set the like in OpenCode's config.";

/**
 * Claude Code's own variables in the `env` setting, each row with the names that it stands for. The first that fits
 * counts. Hooks, servers and commands get every variable in any case: a row is about what Claude Code itself does with it.
 */
const ROWS: [names: RegExp, KeyRow][] = [
  [/^CLAUDE_CODE_(DISABLE_AUTO_MEMORY|DISABLE_CLAUDE_MDS|STOP_HOOK_BLOCK_CAP)$/, CARRIED],
  [/^CLAUDE_CODE_(SUBAGENT_MODEL|EFFORT_LEVEL)$|^ANTHROPIC_DEFAULT_(SONNET|HAIKU|OPUS|FABLE)_MODEL$/, CARRIED],
  [/^MCP_(TOOL_)?TIMEOUT$/, CARRIED],
  [/^(ENABLE_TOOL_SEARCH|SLASH_COMMAND_TOOL_CHAR_BUDGET)$/, CARRIED],
  [
    /^CLAUDE_CODE_(SUBPROCESS_ENV_SCRUB|MCP_ALLOWLIST_ENV)$/,
    guarding(lostKey("is not enforced, so programs get the whole environment", "Start OpenCode without the secrets.")),
  ],
  [
    /^CLAUDE_CODE_(SCRIPT_CAPS|SHELL_PREFIX|PERFORCE_MODE|TOOL_MEMORY_LIMIT)$/,
    guarding(lostKey("is not enforced on OpenCode's tools", "Put that check in a PreToolUse hook.")),
  ],
  [
    /^CLAUDE_(CONFIG_DIR|ENV_FILE|BRIDGE_\w+|CODE_(GIT_BASH_PATH|PLUGIN_CACHE_DIR))$/,
    lostKey("is not read from a settings file", "Set it in the shell that starts OpenCode."),
  ],
  [
    /^ANTHROPIC_\w*MODEL|^MAX_THINKING_TOKENS$|^CLAUDE_CODE_\w*(EFFORT|THINKING|FAST_MODE|1M_CONTEXT|EXTRA_BODY)|_PROMPT_CACHING/,
    minorKey("is not applied: OpenCode chooses the model and how hard it thinks", OWN_CONFIG),
  ],
  [
    /^(ANTHROPIC|VERTEX_REGION)_|^CLAUDE_CODE_(USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|ANTHROPIC_AWS)|SKIP_\w+_AUTH|OAUTH_|CLIENT_|CERT_)/,
    lostKey("does not change how OpenCode reaches its provider", "Set up the provider in OpenCode's config."),
  ],
  [
    /^CLAUDE_CODE_(ENABLE_TELEMETRY|OTEL_|EXPERIMENTAL_|ENABLE_|FORK_SUBAGENT|TASK_LIST_ID|ADDITIONAL_DIRECTORIES_)/,
    minorKey("is for a feature that OpenCode does not have", "Use Claude Code for that."),
  ],
  [
    /^(BASH_(DEFAULT|MAX)|CLAUDE_BASH|CLAUDE_CODE_(MAX|GLOB|SHELL))_|^(CLAUDE|DISABLE)_\w*COMPACT|^(API|MCP_\w+)_TIMEOUT|^MAX_MCP_/,
    minorKey("is not applied: OpenCode has its own limits for tools and context", OWN_CONFIG),
  ],
  // Claude Code's own screen, updates and reports to its maker.
  [
    /^DISABLE_(AUTOUPDATER|UPDATES|TELEMETRY|ERROR_REPORTING|COST_WARNINGS|GROWTHBOOK|INSTALLATION_CHECKS|\w+_COMMAND)$/,
    HARMLESS,
  ],
  [
    /^CLAUDE_(AX_|CODE_(IDE_|DEBUG_|NO_FLICKER|SCROLL_SPEED|SYNTAX_HIGHLIGHT|ACCESSIBILITY|HIDE_CWD|ATTRIBUTION_))/,
    HARMLESS,
  ],
  [
    /^CLAUDE_CODE_DISABLE_(NONESSENTIAL_TRAFFIC|FEEDBACK_SURVEY|TERMINAL_TITLE|MOUSE|ALTERNATE_SCREEN|VIRTUAL_SCROLL)/,
    HARMLESS,
  ],
  [
    /^(CLAUDE|MCP|BASH|DISABLE|ENABLE|MAX)_/,
    minorKey(
      "reaches hooks, servers and commands, but OpenCode does not act on it",
      "Remove it if none of them reads it.",
    ),
  ],
];

/** The row of a variable, or `undefined` when its name is not of the kind that Claude Code reads. */
export function variableRow(name: string): KeyRow | undefined {
  return ROWS.find(([names]) => names.test(name))?.[1];
}
