import { loadAs, surveyOpenCode } from "../../opencode/install/mod.ts";
import { trustOffer } from "../../report/mod.ts";
import type { Runtime } from "../../runtime/mod.ts";
import { grantTrust, revokeTrust, type Setup } from "../../setup/mod.ts";
import { printable } from "../../text/mod.ts";
import type { CliCommand, ExitCode, Invocation } from "../context.ts";

const STILL_TRUSTED = {
  home: "it is your home folder",
  claude: "you trusted it in Claude Code, whose record is hasTrustDialogAccepted in .claude.json",
  bridge: "another record of claude-bridge names it",
  environment: "CLAUDE_BRIDGE_TRUST names it",
};
const PICKED_UP = "A running OpenCode picks this up within a second.";

function load(runtime: Runtime, directory: string): Setup {
  const survey = surveyOpenCode(runtime, directory);
  // A converted plugin needs no trust, but the bridge may yet be installed beside it.
  return loadAs(runtime, survey, survey.registered.filter(({ registration }) => registration !== "repository")).loaded
    .setup;
}

async function revoke(context: Invocation, { places, servers }: Setup): Promise<ExitCode> {
  const { print } = context.terminal;
  const folder = printable(places.checkout);
  const wasRecorded = await revokeTrust(context.runtime, places);
  const after = load(context.runtime, context.directory);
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
export const trust: CliCommand = async (context) => {
  const { runtime, terminal, flags, style } = context;
  const setup = load(context.runtime, context.directory);
  if (flags.revoke) return revoke(context, setup);
  const { places, trusted } = setup;
  const { folder, files, cautions, servers } = trustOffer(runtime, setup, load);
  if (trusted && files.length === 0) {
    terminal.print(`${folder} is already trusted, and nothing waits.`);
    return 0;
  }

  terminal.print(files.length > 0 ? `${folder} would run or allow:` : `${folder} has nothing to run yet.`);
  for (const { file, lines } of files) terminal.print([`\n${style("bold", file)}`, ...lines].join("\n  "));
  for (const caution of cautions) terminal.print(`\n${caution}`);
  const answer = flags.yes ? "yes" : await terminal.ask("Trust this folder? [y/N] ");
  if (answer === undefined) throw new Error("There is no terminal to ask on. Pass --yes to trust what is listed.");
  if (!/^y(es)?$/i.test(answer.trim())) {
    terminal.print("Nothing has changed.");
    return 1;
  }

  await grantTrust(runtime, places, servers);
  terminal.print(`Trusted ${folder}. ${PICKED_UP}`);
  const known = new Set(setup.servers.map(({ name }) => name));
  const added = load(context.runtime, context.directory).servers.map(({ name }) => name).filter((name) =>
    !known.has(name)
  );
  if (added.length > 0) terminal.print(`Restart it to start these MCP servers: ${added.join(", ")}.`);
  return 0;
};
