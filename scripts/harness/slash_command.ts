import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import type { Run } from "./process.ts";
import { type Server, startServer } from "./server.ts";
import type { Stage } from "./stage.ts";

/** Invokes a slash command on OpenCode 2, whose `run` cannot. `args` are `run`'s flags, and have the same effects. */
export async function runSlashCommand(stage: Stage, name: string, text: string, args: string[]): Promise<Run> {
  const { values: flags } = parseArgs({
    args,
    strict: false,
    options: { agent: { type: "string" }, model: { type: "string" } },
  });
  const server = await startServer(stage, stage.seconds);
  const answering = setInterval(() => answerPermissions(server, Boolean(flags.auto)).catch(() => {}), 100);
  let failure: string | undefined;
  try {
    const directory = stage.cwd;
    const latest = `/api/session?${new URLSearchParams({ directory, parentID: "null", limit: "1" })}`;
    const [last] = flags.continue ? await server.api<{ id: string }[]>(latest) : [];
    const [, providerID, id] = String(flags.model).match(/^(.+?)\/(.+)$/) ?? [];
    const fresh = { location: { directory }, agent: flags.agent, model: id && { providerID, id } };
    const session = last ?? await server.api<{ id: string }>("/api/session", fresh);
    await server.api(`/api/session/${session.id}/command`, { name, text });
    await waitForRest(server, session.id);
  } catch (error) {
    failure = String(error);
  }
  clearInterval(answering);
  await server[Symbol.asyncDispose]();
  const { run } = server.child;
  return { ...run, stdout: "", stderr: run.stderr + (failure ?? ""), code: failure ? 1 : 0 };
}

async function answerPermissions(server: Server, approve: boolean): Promise<void> {
  const answer = approve
    ? { decision: "once" }
    : { decision: "reject", message: "Nobody is present to give permission." };
  for (const { id, sessionID } of await server.api<{ id: string; sessionID: string }[]>("/api/permission/request")) {
    await server.api(`/api/session/${sessionID}/permission/${id}/reply`, answer);
  }
}

/** A command can start a subagent in the background, whose result wakes the session again. */
async function waitForRest(server: Server, session: string): Promise<void> {
  do {
    await server.api(`/api/experimental/session/${session}/wait`, {});
    await sleep(200);
  } while (Object.keys(await server.api<object>("/api/session/active")).length);
}
