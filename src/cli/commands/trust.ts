import { basename } from "node:path";
import { withoutSecrets } from "../../runtime/secrets.ts";
import { printable, shortener } from "../../report/words.ts";
import type { Runtime } from "../../runtime/ports.ts";
import { loadMemory } from "../../setup/memory.ts";
import { realOr } from "../../setup/places.ts";
import { grantTrust, revokeTrust } from "../../setup/trust.ts";
import type { Places, Setup, Waiting } from "../../setup/types.ts";
import type { Command, Context, ExitCode } from "../context.ts";
import { loadAs, surveyOpenCode } from "../../opencode/install/survey.ts";

const STILL_TRUSTED = {
  home: "it is your home folder",
  claude: "you trusted it in Claude Code, whose record is hasTrustDialogAccepted in .claude.json",
  bridge: "another record of claude-bridge names it",
  environment: "CLAUDE_BRIDGE_TRUST names it",
};
const PICKED_UP = "A running OpenCode picks this up within a second.";

function load({ runtime, directory }: Context): Setup {
  const survey = surveyOpenCode(runtime, directory);
  // A converted plugin needs no trust, but the bridge may yet be installed beside it.
  return loadAs(runtime, survey, survey.registered.filter(({ registration }) => registration !== "repository")).setup;
}

/** The files outside the repository that its memory files link to, and that trust would let in. */
function heldMemory(runtime: Runtime, setup: Setup): Waiting[] {
  if (setup.trusted) return [];
  const filesIf = (trusted: boolean) => {
    const { always, conditional } = loadMemory(runtime, { ...setup, trusted });
    return [...always, ...conditional].map(({ file }) => file);
  };
  const known = new Set(filesIf(false));
  return filesIf(true).filter((file) => !known.has(file))
    .map((file) => ({ kind: "memory", name: "link", file, effect: `reads ${realOr(runtime, file)}`, needs: "trust" }));
}

/** The whole of what would run. Secrets are masked command by command, so that no mask hides one. */
function effectText({ kind, name, effect }: Waiting): string {
  const masked = effect.split(/(\$\(|[`;|\n]|&&| & )/).map(withoutSecrets).join("");
  return kind === "rule" ? masked : `${kind} ${name}: ${masked}`;
}

function showWaiting({ terminal, style }: Context, waiting: Waiting[], places: Places): void {
  const short = shortener(places);
  for (const file of new Set(waiting.map(({ file }) => file))) {
    terminal.print(`\n${style("bold", short(file))}`);
    for (const held of waiting) if (held.file === file) terminal.print(`  ${printable(effectText(held))}`);
  }
}

function revoke(context: Context, { places, servers }: Setup): ExitCode {
  const { print } = context.terminal;
  const folder = printable(places.checkout);
  const wasRecorded = revokeTrust(context.runtime, places);
  const after = load(context);
  print(
    wasRecorded
      ? `Removed the record of trust in ${folder}. ${PICKED_UP}`
      : `claude-bridge has no record of ${folder}.`,
  );
  if (after.servers.length < servers.length) print("Restart it to stop this repository's MCP servers.");
  if (after.trustedBy) print(`It is still trusted, because ${STILL_TRUSTED[after.trustedBy]}.`);
  return after.trusted ? 1 : 0;
}

/** Shows what waits for trust or approval, asks, and records the answer. */
export const trust: Command = async (context) => {
  const { runtime, terminal, flags } = context;
  const setup = load(context);
  if (flags.revoke) return revoke(context, setup);
  const { places, trusted } = setup;
  const waiting = [...setup.waiting, ...heldMemory(runtime, setup)];
  const folder = printable(places.checkout);
  if (trusted && waiting.length === 0) {
    terminal.print(`${folder} is already trusted, and nothing waits.`);
    return 0;
  }

  terminal.print(waiting.length > 0 ? `${folder} would run or allow:` : `${folder} has nothing to run yet.`);
  showWaiting(context, waiting, places);
  terminal.print("\nTrust also covers what the repository adds later, except for new servers in .mcp.json.");
  const answer = flags.yes ? "yes" : await terminal.ask("Trust this folder? [y/N] ");
  if (answer === undefined) throw new Error("There is no terminal to ask on. Pass --yes to trust what is listed.");
  if (!/^y(es)?$/i.test(answer.trim())) {
    terminal.print("Nothing has changed.");
    return 1;
  }

  const servers = waiting.filter(({ kind, file }) => kind === "server" && basename(file) === ".mcp.json");
  grantTrust(runtime, places, servers.map(({ name }) => name));
  terminal.print(`Trusted ${folder}. ${PICKED_UP}`);
  const known = new Set(setup.servers.map(({ name }) => name));
  const added = load(context).servers.map(({ name }) => name).filter((name) => !known.has(name));
  if (added.length > 0) terminal.print(`Restart it to start these MCP servers: ${added.join(", ")}.`);
  return 0;
};
