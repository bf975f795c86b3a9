// Runs the tests that take a user through the real programs: both terminal UIs, restarts, and the companion.
// Usage: deno task test:journeys
import { OPENCODES, provideAll } from "../harness/mod.ts";
import { check, finish, runTests } from "./steps.ts";

provideAll(OPENCODES);
finish([
  check("build", ["run", "-A", "scripts/build_npm.ts"]),
  runTests(["--no-check", "--parallel", "tests/journeys"]),
]);
