// The whole `doctor` process, against Node with nothing to do.
import assert from "node:assert/strict";
import { join } from "node:path";
import { execute, nodePath } from "../harness/mod.ts";
import { compare, type Job } from "./measure.ts";
import { hooks, library, project } from "./setups.ts";

function doctor(count: number, target: string): Job {
  return async ({ built, runs }) => {
    using place = project({ ...library(count), ...hooks("Bash", ["true"]), "empty.mjs": "" });
    const figures = await compare(runs, async () => (await execute([nodePath(), "empty.mjs"], place)).ms, async () => {
      const run = await execute([nodePath(), join(built, "cli.js"), "doctor", "--opencode", "1"], place);
      assert.match(run.stdout, new RegExp(`\\b${count}\\b`), `The report does not count the items:\n${run.stderr}`);
      return run.ms;
    });
    return [{ against: "empty script", unit: "ms", ...figures, target }];
  };
}

/** The jobs by name. */
export const DOCTOR_JOBS: Record<string, Job> = {
  "doctor-30": doctor(10, "at most 2"),
  "doctor-1500": doctor(500, "at most 500 ms"),
};
