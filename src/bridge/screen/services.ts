import { folderOptions, loadRegistered, optionsOf } from "../../catalogue/mod.ts";
import {
  fault,
  inactiveGuards,
  itemOf,
  type LoadFolder,
  type PanelRow,
  panelRows,
  type TrustOffer,
  trustOffer,
} from "../../report/mod.ts";
import { grantTrust, loadMemory } from "../../setup/mod.ts";
import { isHidden } from "../door/files.ts";
import { waitingForRestart } from "../reload/problems.ts";
import { refresh } from "../reload/reload.ts";
import type { BridgeState } from "../session/state.ts";
import { runStatusLine, type Showing, statusLineFailure, type StatusOutput } from "./status_line.ts";

/** What came of a yes to a {@linkcode TrustOffer}. */
export type TrustOutcome =
  /** `notes` say what still needs a restart. */
  | { kind: "trusted"; notes: string[] }
  /** The files have changed since the offer was made, so nothing was recorded. */
  | { kind: "outdated" };

/** What a terminal UI may ask of the bridge. It may run in another process, so all of it is plain data. */
export interface ScreenServices {
  /** Counts the guards that are not in force, and the items that wait for trust. */
  overview(): { inactive: number; waiting: number };
  statusLine(showing: Showing): Promise<StatusOutput | undefined>;
  panel(): PanelRow[];
  trustOffer(): TrustOffer;
  /** Trusts the folder, if this offer is still all that it would release. */
  trust(shown: TrustOffer): Promise<TrustOutcome>;
}

function panel(bridge: BridgeState): PanelRow[] {
  const { runtime, setup, catalogue, host: { profile, folder }, recentRuns } = bridge;
  const memory = folderOptions(folder).memory === false
    ? undefined
    : loadMemory(runtime, setup, (path) => !isHidden(bridge, undefined, path));
  const failure = statusLineFailure(bridge);
  const about = { kind: "settings", name: "statusLine's latest run", file: setup.settings.statusLine?.file } as const;
  const more = failure ? [itemOf(about, [fault(failure, "Run its command in a terminal to see why.")])] : [];
  return panelRows({ runtime, setup, catalogue, profile, memory }, recentRuns, more);
}

/** The offer for the files as they are on disk now. */
function currentOffer({ runtime, host: { folder } }: BridgeState): TrustOffer {
  const whole = optionsOf(folder.registrations);
  const load: LoadFolder = (runtime, directory) => loadRegistered(runtime, directory, whole.length ? whole : [{}]);
  return trustOffer(runtime, load(runtime, folder.directory), load);
}

async function trust(bridge: BridgeState, shown: TrustOffer): Promise<TrustOutcome> {
  const offer = currentOffer(bridge);
  if (JSON.stringify(offer) !== JSON.stringify(shown)) return { kind: "outdated" };
  await grantTrust(bridge.runtime, bridge.setup.places, offer.servers);
  await refresh(bridge, true);
  return { kind: "trusted", notes: waitingForRestart(bridge) };
}

/** Serves the terminal UIs of a bridge's folder. */
export function screenServices(bridge: BridgeState): ScreenServices {
  return {
    overview() {
      const { runtime, setup, catalogue, host: { profile } } = bridge;
      return { inactive: inactiveGuards({ runtime, setup, catalogue, profile }).length, waiting: setup.waiting.length };
    },
    statusLine: (showing) => runStatusLine(bridge, showing),
    panel: () => panel(bridge),
    trustOffer: () => currentOffer(bridge),
    trust: (shown) => trust(bridge, shown),
  };
}
