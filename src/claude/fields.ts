import {
  CARRIED,
  guarding,
  HARMLESS,
  type KeyRow,
  type KeyTable,
  keyTable,
  lostKey,
  minorKey,
  type ValueType,
} from "./keys.ts";

/** One field of an agent's front matter. */
export interface AgentFieldRow extends KeyRow {
  /** Whether Claude Code ignores it in a plugin's agent. */
  notInPlugins?: true;
}

/** One field of a hook's handler. */
export interface HandlerFieldRow extends KeyRow {
  /** Whether a handler is malformed without it. */
  required?: true;
}

const MISSING = lostKey("has no effect in OpenCode", "The agent runs without it.");
const MINOR = minorKey("has no effect in OpenCode", "It runs without it.");

/** The front matter of an agent. */
export const AGENT_FIELDS: KeyTable<AgentFieldRow> = keyTable<AgentFieldRow>({
  name: CARRIED,
  description: CARRIED,
  tools: { ...guarding(CARRIED), confusedWith: ["allowed-tools"] },
  disallowedTools: { ...guarding(CARRIED), confusedWith: ["deniedTools", "blockedTools", "deny", "permissions"] },
  permissionMode: { ...guarding(CARRIED), notInPlugins: true },
  hooks: { ...guarding(CARRIED), notInPlugins: true },
  mcpServers: { ...CARRIED, notInPlugins: true },
  model: CARRIED,
  color: CARRIED,
  maxTurns: CARRIED,
  skills: CARRIED,
  // OpenCode's own.
  mode: CARRIED,
  memory: MISSING,
  isolation: MISSING,
  initialPrompt: MISSING,
  effort: CARRIED,
  background: MINOR,
  omitClaudeMd: MINOR,
  autoCompactWindow: MINOR,
  observer: MINOR,
  observerMessage: MINOR,
});

/** The front matter of a skill or a command. */
export const SKILL_FIELDS: KeyTable = keyTable({
  name: CARRIED,
  description: CARRIED,
  when_to_use: CARRIED,
  "argument-hint": CARRIED,
  arguments: CARRIED,
  "user-invocable": CARRIED,
  "allowed-tools": CARRIED,
  "disallowed-tools": { ...guarding(CARRIED), confusedWith: ["denied-tools", "blocked-tools"] },
  // Claude Code takes this spelling too, and of this field alone.
  disallowedTools: guarding(CARRIED),
  "disable-model-invocation": guarding(CARRIED),
  hooks: guarding(CARRIED),
  model: CARRIED,
  context: CARRIED,
  agent: CARRIED,
  paths: CARRIED,
  shell: CARRIED,
  // OpenCode's own.
  subtask: CARRIED,
  handoffs: CARRIED,
  mcp: CARRIED,
  effort: CARRIED,
  background: MINOR,
  license: HARMLESS,
  metadata: HARMLESS,
  compatibility: HARMLESS,
  version: HARMLESS,
});

/** The fields of a group of hooks. */
export const GROUP_FIELDS: KeyTable = keyTable({
  matcher: { ...guarding(CARRIED), confusedWith: ["match", "pattern", "tool", "tools"] },
  hooks: guarding(CARRIED),
  description: HARMLESS,
});

const optional = (type: ValueType): HandlerFieldRow => ({ ...CARRIED, type });
const required = (type: ValueType): HandlerFieldRow => ({ ...CARRIED, type, required: true });

/** The fields that every handler takes, and that say when it runs rather than what. */
export const COMMON_HANDLER_FIELDS: KeyTable<HandlerFieldRow> = keyTable<HandlerFieldRow>({
  type: CARRIED,
  if: { ...guarding(optional("text")), confusedWith: ["when", "condition"] },
  timeout: optional("a number above zero"),
  once: optional("true or false"),
  onFailure: { ...guarding(CARRIED), confusedWith: ["onError"] },
  statusMessage: CARRIED,
  rewakeSummary: HARMLESS,
  description: HARMLESS,
});

const handler = (rows: Record<string, HandlerFieldRow>): KeyTable<HandlerFieldRow> =>
  new Map([...keyTable(rows), ...COMMON_HANDLER_FIELDS]);
const ASKING = handler({
  prompt: required("text that is not blank"),
  model: optional("text"),
  continueOnBlock: optional("true or false"),
});

/** All the fields of each `type` of handler. */
export const HANDLER_FIELDS: ReadonlyMap<unknown, KeyTable<HandlerFieldRow>> = new Map(Object.entries({
  command: handler({
    command: required("text"),
    args: guarding(optional("a list of texts")),
    shell: optional("text"),
    async: optional("true or false"),
    asyncRewake: optional("true or false"),
    rewakeMessage: optional("text"),
  }),
  http: handler({
    url: required("text that is not blank"),
    headers: guarding(optional("a map of texts")),
    allowedEnvVars: guarding(optional("a list of texts")),
  }),
  mcp_tool: handler({
    server: required("text that is not blank"),
    tool: required("text that is not blank"),
    input: guarding(optional("an object")),
  }),
  prompt: ASKING,
  agent: ASKING,
}));
