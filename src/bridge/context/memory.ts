import { basename, dirname, join } from "node:path";
import { readSmallText } from "../../runtime/small_text.ts";
import { loadMemory } from "../../setup/memory.ts";
import type { Memory, MemoryFile } from "../../setup/types.ts";
import { fire, unawaited } from "../guards/fire.ts";
import { type Bridge, rootOf, type Session } from "../state.ts";

/** How both OpenCodes introduce an instruction file that they have loaded by themselves. */
const NATIVE_HEADING = /^Instructions from: (.+)\n/gm;

const KINDS: Record<MemoryFile["type"], string> = {
  Managed: "the organisation's instructions",
  User: "the user's instructions for all projects",
  Project: "the project's instructions",
  Local: "the user's own instructions for this project",
  AutoMem: "notes kept from earlier conversations",
};

const heading = ({ file, type }: MemoryFile) => `Contents of ${file} (${KINDS[type]}):`;
const rendered = (memory: MemoryFile) => `${heading(memory)}\n\n${memory.text.trim()}`;

function memoryOf(bridge: Bridge, session: Session): Memory | undefined {
  if (bridge.options.memory === false) return undefined;
  const root = rootOf(session);
  if (!root.memory) {
    root.memory = loadMemory(bridge.runtime, bridge.setup);
    for (const { file, cause } of root.memory.diagnostics) bridge.runtime.log("warn", `${file}: ${cause}`);
  }
  return root.memory;
}

function announce(bridge: Bridge, session: Session, memory: MemoryFile, reason: string, trigger?: string): void {
  if (memory.type === "AutoMem") return;
  unawaited(
    bridge,
    fire(bridge, session, "InstructionsLoaded", {
      file_path: memory.file,
      memory_type: memory.type,
      load_reason: memory.parent ? "include" : reason,
      parent_file_path: memory.parent,
      trigger_file_path: trigger,
      globs: memory.globs,
    }),
  );
}

/** Reads the memory files afresh for a main conversation that starts or has been compacted. */
export function reloadMemory(bridge: Bridge, session: Session, reason: "session_start" | "compact"): void {
  // A summary would lose what arrived with tool results, so from here on the system prompt carries it.
  session.carried = [...session.touched.values()];
  if (session.parent) return;
  session.memory = undefined;
  for (const memory of memoryOf(bridge, session)?.always ?? []) announce(bridge, session, memory, reason);
}

/** A text without OpenCode 1's own copies of CLAUDE.md files, which ignore imports, comments and exclusions. */
export function withoutNativeCopies({ options, runtime }: Bridge, text: string): string {
  if (options.memory === false) return text;
  let rest = text;
  for (const [title, file] of text.matchAll(NATIVE_HEADING)) {
    const content = basename(file!) === "CLAUDE.md" && readSmallText(runtime.fs, file!);
    if (content) rest = rest.replace(`${title}${content}`, "").replace(`${title}\uFEFF${content}`, "");
  }
  return rest === text ? text : rest.replace(/\s*<system-reminder>\s*<\/system-reminder>/, "");
}

/** Leaves out the files that are, or read the same as, one that OpenCode loads by itself. */
function notAmong({ runtime: { fs } }: Bridge, memories: MemoryFile[], native: string[]): MemoryFile[] {
  const texts = new Set(native.map((file) => readSmallText(fs, file)?.trim()).filter(Boolean));
  return texts.size === 0 ? memories : memories.filter(({ file }) => !texts.has(readSmallText(fs, file)?.trim()));
}

/** The memory files and output style for a request whose system prompt already holds `system`. */
export function memoryForSystem(bridge: Bridge, session: Session, system: string): string[] {
  const memory = session.forHook ? undefined : memoryOf(bridge, session);
  if (!memory) return [];
  const native = Array.from(system.matchAll(NATIVE_HEADING), (match) => match[1]!);
  const files = notAmong(bridge, [...memory.always, ...session.carried].filter(({ text }) => text.trim()), native);
  return [
    ...files.length > 0
      ? ["Follow the instructions below. They override your default behaviour.", ...files.map(rendered)]
      : [],
    ...memory.style && !session.parent ? [`# Output style: ${memory.style.name}\n\n${memory.style.text.trim()}`] : [],
  ];
}

/** The subfolder files and rules that a call brings in by touching a file, each once a session. */
export async function memoryForTouch(bridge: Bridge, session: Session, tool: string, path: string): Promise<string[]> {
  let fresh = memoryOf(bridge, session)?.forFile(path).filter(({ file }) => !session.touched.has(file)) ?? [];
  if (fresh.length === 0) return [];
  for (const memory of fresh) {
    session.touched.set(memory.file, memory);
    announce(bridge, session, memory, memory.globs ? "path_glob_match" : "nested_traversal", path);
  }
  if (tool === "Read") fresh = notAmong(bridge, fresh, fresh.map(({ file }) => join(dirname(file), "AGENTS.md")));
  if (session.resumed) {
    const history = await bridge.host.history(session.id);
    const visible = history.slice(history.findLastIndex(({ type }) => type === "summary") + 1);
    fresh = fresh.filter((memory) =>
      !visible.some((entry) => entry.type === "result" && entry.text.includes(heading(memory)))
    );
  }
  return fresh.map(rendered);
}
