// Hosts are configured to stay on loopback. Where the system allows it (Linux, as root), they also get no other network.
import { spawnSync } from "node:child_process";
import { networkInterfaces } from "node:os";

const LOOPBACK_ONLY = ["unshare", "-n", "sh", "-c", 'ip link set lo up && exec "$@"', "offline"];

function canCutNetwork(): boolean {
  const isOnline = Object.values(networkInterfaces()).flat().some((address) => !address?.internal);
  return isOnline && spawnSync(LOOPBACK_ONLY[0]!, [...LOOPBACK_ONLY.slice(1), "true"]).status === 0;
}

/** Wraps a command so that it has loopback only, where that is possible. */
export function offline(argv: string[]): string[] {
  return canCutNetwork() ? [...LOOPBACK_ONLY, ...argv] : argv;
}

/** Runs this script again with loopback only and exits, where that is possible. Install what it needs first. */
export function goOffline(): void {
  const again = [Deno.execPath(), "run", "-A", Deno.mainModule, ...Deno.args];
  const [program, ...args] = offline(again);
  if (program !== again[0]) Deno.exit(spawnSync(program!, args, { stdio: "inherit" }).status ?? 1);
}
