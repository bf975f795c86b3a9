import process from "node:process";
import manifest from "../../deno.json" with { type: "json" };
import { createRuntime } from "../runtime/system.ts";

const [command] = process.argv.slice(2);
if (command === "mcp") {
  const { serveCompanion } = await import("../companion/mod.ts");
  await serveCompanion(await createRuntime(), process.cwd());
} else if (command === "--version") console.log(manifest.version);
else {
  console.log("Usage: claude-bridge mcp | --version | --help");
  process.exitCode = command === "--help" ? 0 : 2;
}
