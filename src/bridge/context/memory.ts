import { dirname, join } from "node:path";
import { folderOptions, memoryText, styleText } from "../../catalogue/mod.ts";
import { describeDiagnostic } from "../../report/mod.ts";
import { changesSince, readSmallText } from "../../runtime/mod.ts";
import { loadMemory, type Memory, type MemoryFile } from "../../setup/mod.ts";
import { isHidden } from "../door/files.ts";
import { fire } from "../events/fire.ts";
import { type BridgeState, rootOf, type Session, unawaited } from "../session/state.ts";

/** A conversation's memory files. They are read again when one of them, or the rules that they passed, has changed. */
export function memoryOf(bridge: BridgeState, session: Session): Memory | undefined {
  const { runtime, setup, policy, host } = bridge;
  if (folderOptions(host.folder).memory === false) return undefined;
  const root = rootOf(session);
  const { read } = root.memory;
  if (read?.policy === policy && !read.hasChanged(read.files.paths)) return read.files;

  const hasChanged = read?.hasChanged ?? changesSince(runtime, runtime.now());
  const files = loadMemory(runtime, setup, (path) => !isHidden(bridge, undefined, path));
  if (!read) files.diagnostics.forEach((problem) => runtime.log("warn", describeDiagnostic(problem)));
  root.memory.read = { files, policy, hasChanged };
  return files;
}

function announce(bridge: BridgeState, session: Session, memory: MemoryFile, reason: string, trigger?: string): void {
  if (memory.type === "AutoMem") return;
  const fields = {
    file_path: memory.file,
    memory_type: memory.type,
    load_reason: memory.parent ? "include" : reason,
    parent_file_path: memory.parent,
    trigger_file_path: trigger,
    globs: memory.globs,
  };
  unawaited(bridge, fire(bridge, session, "InstructionsLoaded", fields));
}

/** Announces the memory files of a conversation that starts or has been compacted. */
export function announceMemory(bridge: BridgeState, session: Session, reason: "session_start" | "compact"): void {
  // A summary would lose what arrived with tool results, so from here on the system prompt carries it.
  session.memory.carried = [...session.memory.touched.values()];
  if (session.parent) return;
  for (const memory of memoryOf(bridge, session)?.always ?? []) announce(bridge, session, memory, reason);
}

/** Leaves out the files that are, or read the same as, one that OpenCode loads by itself. */
function notAmong({ runtime: { fs } }: BridgeState, memories: MemoryFile[], native: string[]): MemoryFile[] {
  const texts = new Set(native.map((file) => readSmallText(fs, file)?.trim()).filter(Boolean));
  return texts.size === 0 ? memories : memories.filter(({ file }) => !texts.has(readSmallText(fs, file)?.trim()));
}

/**
 * The memory files and the output style for a system prompt.
 *
 * @param native The instruction files that OpenCode has already put there.
 */
export function memoryForSystem(bridge: BridgeState, session: Session, native: string[]): string[] {
  const memory = session.forHook ? undefined : memoryOf(bridge, session);
  if (!memory) return [];
  const all = [...memory.always, ...session.memory.carried];
  const files = notAmong(bridge, all.filter(({ text }) => text.trim()), native);
  return [
    ...files.length > 0
      ? ["Follow the instructions below. They override your default behaviour.", ...files.map(memoryText)]
      : [],
    ...memory.style && !session.parent ? [styleText(memory.style)] : [],
  ];
}

/** The subfolder files and rules that a call brings in by touching a file: each once a session, or again once edited. */
export async function memoryForTouch(
  bridge: BridgeState,
  session: Session,
  tool: string,
  path: string,
): Promise<string[]> {
  const { touched } = session.memory;
  let fresh = memoryOf(bridge, session)?.forFile(path).filter(({ file, text }) => touched.get(file)?.text !== text) ??
    [];
  if (fresh.length === 0) return [];
  for (const memory of fresh) {
    touched.set(memory.file, memory);
    announce(bridge, session, memory, memory.globs ? "path_glob_match" : "nested_traversal", path);
  }
  if (tool === "Read") fresh = notAmong(bridge, fresh, fresh.map(({ file }) => join(dirname(file), "AGENTS.md")));
  if (!session.life.resumed) return fresh.map(memoryText);

  const history = await bridge.host.history(session.id);
  const visible = history.slice(history.findLastIndex(({ type }) => type === "summary") + 1);
  return fresh.map(memoryText)
    .filter((text) => !visible.some((entry) => entry.type === "result" && entry.text.includes(text)));
}
