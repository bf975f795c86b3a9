/**
 * A client for OpenCode's server, of either version.
 *
 * `api.ts` is the interface, which `v1.ts` and `v2.ts` speak over `http.ts`. `launch.ts` starts the user's OpenCode with
 * the bridge in it, and `warm.ts` keeps that server for as long as it is in use.
 *
 * @module
 */
export { type ModelReply, type OfferedAgent, type OfferedModel, splitModel, type TurnSettings } from "./api.ts";
export { type Launch, launcher } from "./launch.ts";
export { keepWarm, type ReadyServer, type WarmServer } from "./warm.ts";
