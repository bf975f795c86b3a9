// Runs every check, and every test but the slow journeys. It installs the real programs that the tests need.
// Usage: deno task test
import { HOSTS, provideAll } from "../harness/mod.ts";
import { check, finish, runTests } from "./steps.ts";

const CHECKS = {
  build: ["run", "-A", "scripts/build_npm.ts"],
  format: ["fmt", "--check"],
  lint: ["lint"],
  types: ["check", "mod.ts", "src", "scripts"],
  "doc comments": ["doc", "--lint", "mod.ts"],
  "compatibility page": ["run", "-A", "scripts/compatibility.ts", "--check"],
  "JSR package": ["publish", "--dry-run", "--allow-dirty"],
};

provideAll([...HOSTS, "bun"]);
finish([
  ...Object.entries(CHECKS).map(([name, args]) => check(name, args)),
  runTests(["--doc", "mod.ts", "src"]),
  runTests(["--no-check", "--parallel", "--ignore=tests/journeys", "tests"]),
]);
