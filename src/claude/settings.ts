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

/** One key of a settings file. As in Claude Code, a value of the wrong `type` costs the whole file. */
export interface SettingRow extends KeyRow {
  /**
   * What becomes of it in a repository that is not trusted. Without this column it is left out and not listed.
   *
   * - `applies`: it only restricts or chooses text, or the code that reads it sorts it out entry by entry.
   * - `applies if true`, `applies if false`: only that value restricts.
   * - `waits`: it is listed by `claude-bridge trust`.
   */
  untrusted?: "applies" | "applies if true" | "applies if false" | "waits";
  /** Whether Claude Code reads it from the organisation's files alone. */
  managedOnly?: true;
}

const carried = (type?: ValueType, untrusted?: SettingRow["untrusted"]): SettingRow => ({
  ...CARRIED,
  type,
  untrusted,
});
const managed = (row: SettingRow): SettingRow => ({ ...row, managedOnly: true });

const OWN_CONFIG = "Set the like in OpenCode's config.";
const MODEL = minorKey("is not applied: OpenCode chooses the model and how hard it thinks", OWN_CONFIG);
const MODEL_LIMIT = guarding(lostKey("does not limit OpenCode's models or providers", OWN_CONFIG));
const SIGN_IN = lostKey("is not applied: OpenCode signs in to providers by itself", "Run opencode auth login.");
const CONTEXT = minorKey("is not applied: OpenCode sizes its own context and output", OWN_CONFIG);
const GUIDANCE = minorKey("is not passed on to the model", "Say it in CLAUDE.md.");
const FEATURE = minorKey("is for a feature that OpenCode does not have", "Use Claude Code for that.");
const POLICY_SOURCE = managed(
  guarding(lostKey("brings in policy that is not read", "Put it in managed-settings.json.")),
);
const PLUGIN_ORDER = minorKey("is not applied: plugins' hooks run side by side", "Use Claude Code for that.");

/** The top-level keys of a settings file in Claude Code 2.1.358. */
export const SETTINGS: KeyTable<SettingRow> = keyTable<SettingRow>({
  // Guards.
  permissions: { ...guarding(carried("an object", "applies")), confusedWith: ["perms"] },
  hooks: guarding(carried()),
  disableAllHooks: carried("true or false", "waits"),
  disableSkillShellExecution: guarding(carried("true or false", "applies if true")),
  // These two wait although they restrict: a repository could use them to cut off the user's own http guard.
  allowedHttpHookUrls: guarding(carried("a list of texts", "waits")),
  httpHookAllowedEnvVars: guarding(carried("a list of texts", "waits")),
  allowManagedHooksOnly: managed(guarding(carried("true or false"))),
  allowManagedPermissionRulesOnly: managed(guarding(carried("true or false"))),
  strictPluginOnlyCustomization: managed(guarding(carried())),
  sandbox: {
    ...guarding(lostKey(
      "is not enforced: OpenCode has no sandbox, so shell commands are not confined",
      "Add deny rules for what matters, or run OpenCode in a container.",
    )),
    type: "an object",
  },
  autoMode: guarding(lostKey("is not enforced: no classifier judges calls in OpenCode", "Write deny and ask rules.")),
  disableAutoMode: guarding(carried(undefined, "applies")),
  processWrapper: lostKey("is not applied to the programs that OpenCode starts", "Start OpenCode through it."),
  policyHelper: POLICY_SOURCE,
  wslInheritsWindowsSettings: POLICY_SOURCE,
  forceRemoteSettingsRefresh: POLICY_SOURCE,

  // Instructions and items.
  env: carried("an object", "waits"),
  agent: carried("text", "applies"),
  outputStyle: carried("text", "applies"),
  skillOverrides: carried("an object", "waits"),
  skillListingMaxDescChars: carried(undefined, "applies"),
  skillListingBudgetFraction: carried(undefined, "applies"),
  claudeMd: managed(carried("text")),
  claudeMdExcludes: carried("a list of texts", "waits"),
  autoMemoryEnabled: carried("true or false", "applies if false"),
  autoMemoryDirectory: carried("text", "waits"),
  includeCoAuthoredBy: { ...GUIDANCE, type: "true or false" },
  attribution: GUIDANCE,
  includeGitInstructions: GUIDANCE,
  language: GUIDANCE,

  // MCP servers. Approvals are not listed as waiting, because the servers themselves are.
  enableAllProjectMcpServers: carried("true or false"),
  enabledMcpjsonServers: carried("a list of texts"),
  disabledMcpjsonServers: guarding(carried("a list of texts", "applies")),
  allowedMcpServers: guarding(carried(undefined, "waits")),
  deniedMcpServers: guarding(carried(undefined, "applies")),
  allowManagedMcpServersOnly: managed(guarding(carried("true or false"))),
  managedMcpServers: managed(carried()),
  mcpServers: minorKey("is not read from a settings file, by Claude Code either", "Move the servers to .mcp.json."),

  // Plugins.
  enabledPlugins: carried("an object", "waits"),
  pluginConfigs: carried("an object"),
  extraKnownMarketplaces: carried(),
  additionalMarketplaces: carried(),
  strictKnownMarketplaces: managed(guarding(carried())),
  allowedMarketplaces: managed(guarding(carried())),
  blockedMarketplaces: managed(guarding(carried())),
  pluginRedirects: lostKey("is not followed", "Start Claude Code once, which moves the plugins."),
  prependPlugins: PLUGIN_ORDER,
  appendPlugins: PLUGIN_ORDER,

  // Models and accounts.
  availableModels: guarding(carried("a list of texts", "applies")),
  model: { ...MODEL, type: "text" },
  fallbackModel: MODEL,
  modelOverrides: MODEL,
  modelSettings: MODEL,
  advisorModel: MODEL,
  effortLevel: carried(),
  alwaysThinkingEnabled: MODEL,
  fastMode: MODEL,
  ultracode: MODEL,
  promptCacheTtl: MODEL,
  subagentPromptCacheTtl: MODEL,
  switchModelsOnFlag: MODEL,
  enforceAvailableModels: MODEL_LIMIT,
  maxEffortLevel: MODEL_LIMIT,
  availableModelsMatch: managed(MODEL_LIMIT),
  deniedModels: managed(MODEL_LIMIT),
  allowedProviders: managed(MODEL_LIMIT),
  lockedEffortLevel: managed(MODEL_LIMIT),
  apiKeyHelper: SIGN_IN,
  customHeadersHelper: SIGN_IN,
  proxyAuthHelper: SIGN_IN,
  awsCredentialExport: SIGN_IN,
  awsAuthRefresh: SIGN_IN,
  gcpAuthRefresh: SIGN_IN,
  forceLoginMethod: SIGN_IN,
  forceLoginGatewayUrl: SIGN_IN,
  forceLoginOrgUUID: SIGN_IN,
  inferenceIdpOidc: SIGN_IN,
  autoCompactEnabled: CONTEXT,
  autoCompactWindow: CONTEXT,
  idleCompaction: CONTEXT,
  bashOutputMaxChars: CONTEXT,
  taskOutputMaxChars: CONTEXT,

  // The terminal.
  statusLine: carried(undefined, "waits"),

  // Features that only Claude Code has.
  subagentStatusLine: FEATURE,
  fileSuggestion: FEATURE,
  worktree: FEATURE,
  plansDirectory: FEATURE,
  enableWorkflows: FEATURE,
  enableArtifact: FEATURE,
  autoDreamEnabled: FEATURE,
  bashEditDiffEnabled: FEATURE,
  channelsEnabled: FEATURE,
  syncClaudeAiSkills: FEATURE,
  syncClaudeAiPlugins: FEATURE,
  otelHeadersHelper: FEATURE,
  companyAnnouncements: FEATURE,

  // Switches and limits for what never happens in OpenCode.
  useAutoModeDuringPlan: HARMLESS,
  disableBundledSkills: HARMLESS,
  disableClaudeAiConnectors: HARMLESS,
  allowAllClaudeAiMcps: HARMLESS,
  allowClaudeInChromeWithManagedMcp: HARMLESS,
  desktopMcpServersListScope: HARMLESS,
  disableReplyCheck: HARMLESS,
  disableAgentView: HARMLESS,
  disableRemoteControl: HARMLESS,
  disableWorkflows: HARMLESS,
  workflowSizeGuideline: HARMLESS,
  workflowKeywordTriggerEnabled: HARMLESS,
  disableArtifact: HARMLESS,
  disableWindowsBashCommandSplit: HARMLESS,
  disableCommandPluginSources: HARMLESS,
  disableSideloadFlags: HARMLESS,
  disableDeepLinkRegistration: HARMLESS,
  disableBrowserExternalNavigation: HARMLESS,
  disableMobileSimulatorTools: HARMLESS,
  browserExternalPageTools: HARMLESS,
  allowedChannelPlugins: HARMLESS,
  pluginSuggestionMarketplaces: HARMLESS,
  pluginTrustMessage: HARMLESS,
  parentSettingsBehavior: HARMLESS,
  managedSourcesBehavior: HARMLESS,
  gatewayInternalNetworks: HARMLESS,
  allowNestedModelAccessUnderForceLogin: HARMLESS,
  attributionProject: HARMLESS,
  attributionProjectPolicy: HARMLESS,
  fastModePerSessionOptIn: HARMLESS,
  skipWebFetchPreflight: HARMLESS,
  remote: HARMLESS,
  remoteControlAtStartup: HARMLESS,
  isolatePeerMachines: HARMLESS,
  crossSessionInbound: HARMLESS,
  daemonColdStart: HARMLESS,
  autoUploadSessions: HARMLESS,
  sshConfigs: HARMLESS,
  sshHostCommands: HARMLESS,
  sshHostAllowlist: HARMLESS,
  teammateMode: HARMLESS,
  teammateDefaultModel: HARMLESS,
  precomputeCompactionEnabled: HARMLESS,
  autoContinueAtUsageLimit: HARMLESS,

  // Claude Code's own screen, updates and housekeeping.
  $schema: HARMLESS,
  theme: HARMLESS,
  tui: HARMLESS,
  verbose: HARMLESS,
  viewMode: HARMLESS,
  defaultView: HARMLESS,
  editorMode: HARMLESS,
  keybindingFlavor: HARMLESS,
  vimInsertModeRemaps: HARMLESS,
  defaultShell: HARMLESS,
  respondToBashCommands: HARMLESS,
  respectGitignore: HARMLESS,
  modelPicker: HARMLESS,
  modelPricing: HARMLESS,
  prUrlTemplate: HARMLESS,
  footerLinksRegexes: HARMLESS,
  feedbackSurveyRate: HARMLESS,
  feedbackSurveyState: HARMLESS,
  feedbackDrafts: HARMLESS,
  spinnerTipsEnabled: HARMLESS,
  spinnerVerbs: HARMLESS,
  spinnerTipsOverride: HARMLESS,
  syntaxHighlightingDisabled: HARMLESS,
  maxProseWidth: HARMLESS,
  spellcheck: HARMLESS,
  terminalTitleFromRename: HARMLESS,
  terminalProgressBarEnabled: HARMLESS,
  promptSuggestionEnabled: HARMLESS,
  emojiCompletionEnabled: HARMLESS,
  showClearContextOnPlanAccept: HARMLESS,
  showThinkingSummaries: HARMLESS,
  showTurnDuration: HARMLESS,
  showMessageTimestamps: HARMLESS,
  askUserQuestionTimeout: HARMLESS,
  dialogExpiry: HARMLESS,
  voice: HARMLESS,
  voiceEnabled: HARMLESS,
  prefersReducedMotion: HARMLESS,
  axScreenReader: HARMLESS,
  timeFormat: HARMLESS,
  timeZone: HARMLESS,
  autoScrollEnabled: HARMLESS,
  wheelScrollAccelerationEnabled: HARMLESS,
  preferredNotifChannel: HARMLESS,
  inputNeededNotifEnabled: HARMLESS,
  agentPushNotifEnabled: HARMLESS,
  awaySummaryEnabled: HARMLESS,
  todoFeatureEnabled: HARMLESS,
  fileCheckpointingEnabled: HARMLESS,
  skipDangerousModePermissionPrompt: HARMLESS,
  skipAutoPermissionPrompt: HARMLESS,
  permissionExplainerEnabled: HARMLESS,
  autoConnectIde: HARMLESS,
  autoInstallIdeExtension: HARMLESS,
  diffTool: HARMLESS,
  externalEditorContext: HARMLESS,
  autoUpdatesChannel: HARMLESS,
  minimumVersion: HARMLESS,
  requiredMinimumVersion: HARMLESS,
  requiredMaximumVersion: HARMLESS,
  downloadsMirrorUrl: HARMLESS,
  cleanupPeriodDays: HARMLESS,
  desktopSessionCleanupPeriodDays: HARMLESS,
});

const FOR_LAUNCHERS = minorKey("is not read from a settings file, by Claude Code either", "Remove it.");

/** The keys of the `permissions` setting. */
export const PERMISSION_SETTINGS: KeyTable<SettingRow> = keyTable<SettingRow>({
  allow: { ...carried("a list"), confusedWith: ["allowed", "allowedTools"] },
  ask: { ...guarding(carried("a list")), confusedWith: ["confirm", "prompt"] },
  deny: {
    ...guarding(carried("a list")),
    confusedWith: ["denied", "denyList", "disallow", "disallowedTools", "block", "blocked", "ignorePatterns"],
  },
  defaultMode: { ...guarding(carried("text")), confusedWith: ["mode", "permissionMode"] },
  additionalDirectories: carried("a list of texts"),
  blockReadsOutsideWorkingDirectories: guarding(carried("true or false")),
  blockWritesOutsideWorkingDirectories: guarding(carried("true or false")),
  denyInsteadOfPrompting: guarding(carried("true or false")),
  disableBypassPermissionsMode: guarding(CARRIED),
  disableAutoMode: guarding(CARRIED),
  webFetchAllowRulesSkipAsk: managed(
    minorKey("is not applied: an ask rule beats an allow rule", "Narrow the ask rule."),
  ),
  blockReadsExemptPaths: FOR_LAUNCHERS,
  workingDirectoriesAsGiven: FOR_LAUNCHERS,
  workingDirectoriesExclude: FOR_LAUNCHERS,
});
