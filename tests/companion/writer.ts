// Adds messages to the session "old" until it is killed, and prints each one that it has saved.
import { setTimeout as sleep } from "node:timers/promises";
import { changeSession } from "../../src/companion/store/sessions.ts";
import { createRuntime } from "../../src/runtime/system.ts";

const [home, name] = Deno.args;
const runtime = await createRuntime({ home });
for (let index = 0;; index++) {
  const added = [{ role: "user", content: name + index, timestamp: "" }];
  await changeSession(runtime, "old", new AbortController().signal, () => ({ changes: {}, added, result: null }));
  console.log(added[0].content);
  await sleep(5);
}
