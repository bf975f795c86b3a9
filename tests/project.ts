import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createRuntime } from "../mod.ts";

/** A trusted project and a home in a temporary folder. Paths that start with `~/` are in the home. */
export async function project(files = {}, env = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "bridge-test-")));
  const [directory, home] = [join(root, "project"), join(root, "home")];
  mkdirSync(join(directory, ".git"), { recursive: true });
  const at = (name) => name.startsWith("~/") ? join(home, name.slice(2)) : join(directory, name);
  const write = (name, content) => {
    mkdirSync(dirname(at(name)), { recursive: true });
    writeFileSync(at(name), typeof content === "string" ? content : JSON.stringify(content));
  };
  for (const [name, content] of Object.entries(files)) write(name, content);
  const logged = [];
  const runtime = await createRuntime({
    env: { PATH: Deno.env.get("PATH"), HOME: home, CLAUDE_BRIDGE_TRUST: directory, ...env },
    log: (level, message) => logged.push(`${level} ${message}`),
  });
  return { directory, home, at, write, runtime, logged, [Symbol.dispose]: () => rmSync(root, { recursive: true }) };
}

/** A settings file with one group of handlers for each event. Text stands for a command. */
export function settings(hooks, more = {}) {
  const group = (
    handlers,
  ) => [{ hooks: [handlers].flat().map((each) => each.type ? each : { type: "command", command: each }) }];
  const events = Object.entries(hooks).map(([event, handlers]) => [event, group(handlers)]);
  return { ".claude/settings.json": { hooks: Object.fromEntries(events), ...more } };
}

/** A command that prints JSON. */
export const says = (json) => `echo '${JSON.stringify(json)}'`;

/** Waits for something that happens in the background. */
export async function eventually(holds) {
  for (let tries = 0; !await holds(); tries++) {
    if (tries > 1000) throw new Error(`Never came true: ${holds}`);
    await new Promise((done) => setTimeout(done, 20));
  }
}
