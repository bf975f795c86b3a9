import type { News, Showing } from "../../../bridge/mod.ts";
import type { ServiceCall, ServiceReply } from "../channel.ts";
import { type Tokens, usageOf } from "../history.ts";
import type { Span } from "./spans.ts";

/** What the UI shows, and for which folder. OpenCode 2 can switch between folders. */
export interface Scene extends Showing {
  directory: string;
}

/** A row of a list. */
export interface ListOption {
  title: string;
  /** The heading that it stands under. */
  category?: string;
  /** A short text at its right end. */
  footer?: string;
}

/** What the terminal part needs from either OpenCode's UI. */
export interface TerminalUi {
  /** Calls the bridge of the folder that is shown. Rejects when that cannot be reached, or the signal is aborted. */
  call(call: ServiceCall, signal: AbortSignal): Promise<ServiceReply>;
  /** Hears what the bridge has to show. */
  onNews(hear: (news: News) => void): void;
  /** Makes room at the bottom of every screen, and reports the scene now and whenever it may have changed. */
  mount(onScene: (scene: Scene) => void): void;
  /** Replaces the rows at the bottom. */
  draw(rows: Span[][]): void;
  /** How many columns a text takes. */
  widthOf(text: string): number;
  /** Opens a list, and gives the index of the chosen option, or nothing when it is closed. */
  choose(list: { title: string; options: ListOption[]; searchable: boolean }): Promise<number | undefined>;
  /** Shows a text until it is closed. */
  alert(title: string, message: string): Promise<void>;
  toast(message: string): void;
  /** Adds a command to the palette and to the slash menu. */
  addCommand(name: string, title: string, run: () => void): void;
}

/**
 * A name for the slash menu that comes before the server's command of the same name. The menu ignores a space at the
 * end when it searches, and of two equal matches puts first the one that sorts last.
 */
export const outranking = (name: string): string => `${name} `;

/** An assistant message, in what both versions keep of it. */
export interface StoredReply {
  id: string;
  tokens?: Tokens;
  time: { created: number; completed?: number };
  /** When the model had said all of it. Its tools may have run for longer. */
  answered?: number;
}

/** What a session's assistant messages add to a scene. */
export function sceneOfReplies(replies: StoredReply[]): Pick<Scene, "reply" | "modelMs"> {
  const complete = replies.filter(({ time }) => time.completed);
  // A reply that was interrupted has no counts.
  const last = complete.findLast(({ tokens }) => tokens && tokens.input + tokens.output + tokens.cache.read > 0);
  return {
    reply: last && { id: last.id, usage: usageOf(last.tokens)! },
    modelMs: complete.reduce((sum, { time, answered }) => sum + (answered ?? time.completed!) - time.created, 0),
  };
}
