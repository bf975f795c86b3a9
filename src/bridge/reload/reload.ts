import { type Loaded, loadFolder } from "../../catalogue/mod.ts";
import { policyOf } from "../../permissions/mod.ts";
import { describeDiagnostic } from "../../report/mod.ts";
import { type Diagnostic, readSettingsText, type WatchedFile } from "../../setup/mod.ts";
import { watchNamedFiles } from "../events/file_changed.ts";
import { fire } from "../events/fire.ts";
import { type BridgeState, conversations, unawaited } from "../session/state.ts";
import { lostGuards, tellEveryone, tellProblems } from "./problems.ts";

/** Items are polled at least this far apart, and more rarely the more of them there are. */
const POLL_MS = 1000;
const POLL_MS_PER_PATH = 2;

async function putInForce(bridge: BridgeState, loaded: Loaded): Promise<void> {
  const lost = lostGuards(bridge.setup, loaded.setup);
  Object.assign(bridge, loaded, { policy: policyOf(bridge.runtime, loaded.setup) });
  await bridge.host.register(loaded);
  watchSetup(bridge);
  bridge.host.show?.({ kind: "setup changed" });
  if (lost) tellEveryone(bridge, lost);
  for (const session of conversations(bridge)) {
    watchNamedFiles(bridge, session);
    tellProblems(bridge, session);
  }
}

function keepLastGood(bridge: BridgeState, problem: Diagnostic): false {
  const kept = "Its last good version stays in force.";
  tellEveryone(
    bridge,
    describeDiagnostic({ ...problem, cause: `${problem.cause.split(" As in Claude Code")[0]} ${kept}` }),
  );
  return false;
}

/** Why a settings file would be dropped if it held this text, if it would. */
function flawOf({ host: { folder } }: BridgeState, file: string, text: string | undefined): Diagnostic | undefined {
  const settingsTexts = new Map(folder.running.settingsTexts).set(file, text);
  const { watched, diagnostics } = loadFolder({ ...folder, running: { ...folder.running, settingsTexts } }).setup;
  if (!watched.some((each) => each.file === file && each.invalid)) return undefined;
  return diagnostics.findLast((each) => each.file === file && each.kind === "settings" && each.unguarded);
}

/** Takes in a settings file's new text, unless it is invalid or a ConfigChange hook objects. Says whether it did. */
async function acceptEdit(bridge: BridgeState, { file, source, invalid }: WatchedFile): Promise<boolean> {
  const { runtime, host, reloading: { judged } } = bridge;
  const inForce = host.folder.running.settingsTexts;
  const read = readSettingsText(runtime, file);
  const seen = read.readable ? read.text : read.problem.cause;
  if (seen === (judged.has(file) ? judged : inForce).get(file)) return false;
  judged.set(file, seen);
  const wasGood = !invalid && inForce.get(file) !== undefined;
  if (!read.readable) return wasGood ? keepLastGood(bridge, read.problem) : inForce.delete(file);
  if (inForce.has(file) && read.text === inForce.get(file)) return false;
  const flaw = wasGood && flawOf(bridge, file, read.text);
  if (flaw) return keepLastGood(bridge, flaw);

  for (const session of conversations(bridge)) {
    const { block } = await fire(bridge, session, "ConfigChange", { source, file_path: file });
    if (block === undefined || source === "policy_settings") continue;
    tellEveryone(bridge, `The edit to ${file} does not take effect until OpenCode is restarted. ${block}`);
    return false;
  }
  inForce.set(file, read.text);
  return true;
}

async function check(bridge: BridgeState, always: boolean): Promise<void> {
  const { setup: { watched, itemPaths }, reloading, host } = bridge;
  if (reloading.closed) return;
  let changed = reloading.hasChanged([...itemPaths, ...watched.flatMap(({ file, source }) => source ? [] : file)]);
  for (const settings of watched) if (settings.source && await acceptEdit(bridge, settings)) changed = true;
  if (changed || always) await putInForce(bridge, loadFolder(host.folder));
}

/**
 * Puts in force whatever has changed in the setup's files. Settings are read from the texts that have been accepted,
 * so an edit that was turned down stays out of every later load.
 *
 * @param always Reads everything again even if no file has changed, because what to read has.
 */
export function refresh(bridge: BridgeState, always = false): Promise<void> {
  const { reloading } = bridge;
  const checked = reloading.checking.then(() => check(bridge, always));
  reloading.checking = checked.catch(() => {});
  return checked;
}

/** Watches the files that the setup was read from. */
export function watchSetup(bridge: BridgeState): void {
  const { reloading: { watchers, closed }, runtime, setup } = bridge;
  if (closed) return;
  const changed = () => unawaited(bridge, refresh(bridge));
  for (const { file } of setup.watched) if (!watchers.has(file)) watchers.set(file, runtime.fs.watch(file, changed));
  watchers.get("items")?.();
  const timer = setInterval(changed, Math.max(POLL_MS, setup.itemPaths.length * POLL_MS_PER_PATH));
  timer.unref();
  watchers.set("items", () => clearInterval(timer));
}
