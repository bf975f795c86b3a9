/**
 * Runs the real Claude Code and OpenCode in a throw-away home, against a scripted model on loopback.
 *
 * A {@link Case} describes files, prompts, the model's replies and what must hold afterwards. `runCase` and `faultsOf`
 * play and judge one. For anything else, `openStage` prepares a case, and `runPrompt` or `startServer` starts the host.
 *
 * @module
 */
export * from "./case.ts";
export * from "./checks.ts";
export * from "./environment.ts";
export * from "./hosts.ts";
export * from "./layout.ts";
export * from "./model.ts";
export * from "./offline.ts";
export * from "./paths.ts";
export * from "./process.ts";
export * from "./run.ts";
export * from "./server.ts";
export * from "./stage.ts";
export * from "./suite.ts";
export * from "./terminal.ts";
export * from "./wires/mod.ts";
