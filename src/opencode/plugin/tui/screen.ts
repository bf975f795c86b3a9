import { setTimeout as sleep } from "node:timers/promises";
import type { News, StatusOutput } from "../../../bridge/mod.ts";
import { LONGEST_TIMER_MS } from "../../../runtime/mod.ts";
import { counted } from "../../../text/mod.ts";
import { type AskBridge, offerTrust, showPanel } from "./dialogs.ts";
import { cutRow, rowsOfOutput, type Span, wrapLine } from "./spans.ts";
import type { Scene, TerminalUi } from "./ui.ts";

/** Changes that come this close together share one run of the status line. */
const SETTLE_MS = 100;
/** Longer than the bridge lets a status line run. */
const PATIENCE_MS = 40_000;
/** The bridge may still be starting, so it is greeted again after each of these waits. */
const GREETINGS_MS = [500, 1000, 2000, 4000, 8000, 16_000];
const INDENT = 2;
/** The rows kept for the reasons of blocks, and for each of them. */
const BLOCK_ROWS = 6;
const ROWS_PER_BLOCK = 3;

/** All that the rows at the bottom are made from. */
interface Footer {
  status?: StatusOutput;
  /** How many guards are not in force. */
  inactive: number;
  /** The `statusMessage` of each hook that runs. */
  running: Extract<News, { kind: "hook started" }>[];
  /** The latest blocks. Those of a session stay until its next prompt. */
  blocks: Extract<News, { kind: "blocked" }>[];
}

function footerRows({ status, inactive, running, blocks }: Footer, scene: Scene, ui: TerminalUi): Span[][] {
  const columns = scene.columns - 2 * INDENT;
  const isShown = ({ sessionId }: { sessionId: string }) => sessionId === scene.sessionId;
  const plain = (text: string) => rowsOfOutput(text).map((spans) => spans.map((span) => span.text).join("")).join(" ");
  const row = (tone: Span["tone"]) => (text: string): Span[] => [{ text, tone }];
  const reasons = blocks.filter(isShown).flatMap(({ text }) => {
    const lines = wrapLine(`✗ ${plain(text)}`, columns - INDENT, ui.widthOf);
    // The last row takes all the rest, and is cut.
    return [...lines.splice(0, ROWS_PER_BLOCK - 1), lines.join("")].filter(Boolean)
      .map((line, index) => index > 0 ? `  ${line}` : line);
  });
  const messages = new Set(running.filter(isShown).map(({ text }) => `⋯ ${plain(text)}`));
  const warning = `${counted(inactive, "guard")} of your Claude Code setup will not hold. See /claude-bridge.`;
  const padding = row("muted")(" ".repeat(Math.min(status?.padding ?? 0, Math.max(0, columns))));
  const mostRows = Math.max(1, Math.floor(scene.rows / 4));
  return [
    ...[...inactive > 0 && !scene.sessionId ? [warning] : [], ...reasons.slice(-BLOCK_ROWS)].map(row("warning")),
    ...[...messages].slice(0, mostRows).map(row("muted")),
    ...rowsOfOutput(status?.text ?? "").slice(0, mostRows).map((spans) => [...padding, ...spans]),
  ].map((spans) => [...row("muted")(" ".repeat(INDENT)), ...cutRow(spans, columns, ui.widthOf)]);
}

/** Runs the terminal part in a UI. Gives the function that stops it. */
export function startScreen(ui: TerminalUi): () => void {
  const stopped = new AbortController();
  const footer: Footer = { inactive: 0, running: [], blocks: [] };
  /** The folders whose bridge has answered. */
  const greeted = new Set<string>();
  let scene: Scene | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let statusLine: "resting" | "running" | "outdated" = "resting";

  const askWithin = (ms: number): AskBridge => async (service, ...[input]) => {
    const { value, error } = await ui.call(
      { service, input },
      AbortSignal.any([stopped.signal, AbortSignal.timeout(ms)]),
    );
    if (error !== undefined) throw new Error(error);
    return value as never;
  };
  const ask = askWithin(PATIENCE_MS);
  const tell = (error: Error) => stopped.signal.aborted || ui.toast(error.message);

  function change(changes: Partial<Footer> = {}): void {
    Object.assign(footer, changes);
    if (scene && !stopped.signal.aborted) ui.draw(footerRows(footer, scene, ui));
  }

  /** One run at a time, so that a slow command still gets to show something, and never piles up. */
  function refreshIn(ms: number): void {
    if (statusLine !== "resting") return void (statusLine = "outdated");
    clearTimeout(timer);
    if (stopped.signal.aborted || !greeted.has(scene?.directory ?? "")) return;
    timer = setTimeout(async () => {
      statusLine = "running";
      // A bridge that is restarting will be back, so the interval goes on.
      const status = await ask("statusLine", scene!).catch(() => footer.status && { ...footer.status, text: "" });
      change({ status });
      const next = statusLine as string === "outdated" ? SETTLE_MS : (status?.refreshInterval ?? 0) * 1000;
      statusLine = "resting";
      if (next) refreshIn(Math.min(next, LONGEST_TIMER_MS));
    }, ms);
  }

  /** Meets the bridge of the folder that is shown, and offers trust the first time. */
  async function greet(directory: string): Promise<void> {
    for (const ms of GREETINGS_MS) {
      if (stopped.signal.aborted || scene?.directory !== directory) return;
      const overview = await askWithin(ms)("overview").catch((error) =>
        error.name === "TimeoutError" ? undefined : sleep(ms, undefined)
      );
      if (!overview) continue;
      const isFirst = !greeted.has(directory);
      greeted.add(directory);
      change({ inactive: overview.inactive });
      refreshIn(0);
      if (isFirst && overview.waiting > 0) await offerTrust(ui, ask, scene.columns);
      return;
    }
  }

  ui.onNews((news) => {
    switch (news.kind) {
      case "hook started":
        return change({ running: [...footer.running, news] });
      case "hook ended":
        return change({ running: footer.running.filter(({ id }) => id !== news.id) });
      case "blocked":
        return change({ blocks: [...footer.blocks.filter(({ text }) => text !== news.text), news].slice(-BLOCK_ROWS) });
      case "prompted":
        return change({ blocks: footer.blocks.filter(({ sessionId }) => sessionId !== news.sessionId) });
      case "setup changed":
        return void (scene && greet(scene.directory).catch(tell));
    }
  });
  ui.addCommand("claude-bridge", "claude-bridge: search problems, hooks, rules and latest runs", () => {
    if (scene && greeted.has(scene.directory)) showPanel(ui, ask, scene.columns).catch(tell);
    else ui.toast("The bridge has not answered in this folder. Run claude-bridge doctor to see why.");
  });
  ui.mount((next) => {
    if (JSON.stringify(next) === JSON.stringify(scene)) return;
    const hasMoved = next.directory !== scene?.directory;
    // A bridge that was ended in the middle of a hook never says that the hook is over.
    if (scene?.busy && !next.busy) {
      footer.running = footer.running.filter(({ sessionId }) => sessionId !== next.sessionId);
    }
    scene = next;
    change(hasMoved ? { status: undefined, inactive: 0 } : {});
    if (hasMoved) greet(next.directory).catch(tell);
    else refreshIn(SETTLE_MS);
  });

  return () => {
    stopped.abort();
    clearTimeout(timer);
  };
}
