import { basename, resolve } from "node:path";
import { type BridgeState, type Session, unawaited } from "../session/state.ts";
import { fire } from "./fire.ts";

const MOST_WATCHED = 200;

/** Fires FileChanged whenever one of these files changes, for as long as the session lasts. */
export function watchFiles(bridge: BridgeState, session: Session, paths: string[] = []): void {
  const { pending } = session.life;
  for (const path of paths) {
    const file = resolve(bridge.setup.places.project, path);
    if (pending.has(`watch ${file}`) || pending.size > MOST_WATCHED) continue;
    const changed = async (event: string) => {
      const target = { name: basename(file), aliases: [path] };
      const { watchPaths } = await fire(bridge, session, "FileChanged", { file_path: file, event }, target);
      watchFiles(bridge, session, watchPaths);
    };
    pending.set(`watch ${file}`, bridge.runtime.fs.watch(file, (event) => unawaited(bridge, changed(event))));
  }
}

/** Watches the files that FileChanged matchers name. */
export function watchNamedFiles(bridge: BridgeState, session: Session): void {
  const matchers = bridge.setup.hooks.flatMap(({ event, matcher }) =>
    event === "FileChanged" && matcher !== "*" && matcher || []
  );
  watchFiles(bridge, session, matchers.flatMap((matcher) => matcher.split("|")).map((name) => name.trim()));
}
