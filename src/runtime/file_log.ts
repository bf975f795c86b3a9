import { join } from "node:path";
import { xdgFolder } from "./folders.ts";
import type { Log, Runtime } from "./ports.ts";

/** The log is moved aside at this size, so it and its one predecessor never take more than twice as much. */
const LARGEST_LOG = 1024 * 1024;

/** A log in a private, size-capped file, for a host that has none of its own. */
export function fileLog(runtime: Runtime): Log {
  const { fs, now } = runtime;
  const file = join(xdgFolder(runtime, "state"), "claude-bridge.log");
  return (level, message) => {
    try {
      if ((fs.stat(file)?.size ?? 0) > LARGEST_LOG) fs.rename(file, `${file}.old`);
      fs.appendText(file, `${new Date(now()).toISOString()} ${level} ${message.slice(0, 4000)}\n`);
    } catch {
      runtime.log(level, message);
    }
  };
}
