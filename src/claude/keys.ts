/**
 * What the tables of settings, fields and variables have in common. Each key has a row that says what becomes of it,
 * so a key without one can be reported.
 *
 * @module
 */
import { slipFor } from "../text/start.ts";

/** What becomes of a key in OpenCode. */
export type Fate =
  | { is: "carried" }
  /** Claude Code does nothing with it that a session in OpenCode would miss. */
  | { is: "harmless" }
  /** `cause` goes on from the key's name. A `minor` loss is only noted. */
  | { is: "lost"; cause: string; remedy: string; minor?: true };

/** What a value must be, in the words of a message. */
export type ValueType =
  | "an object"
  | "a map of texts"
  | "a list"
  | "a list of texts"
  | "text"
  | "text that is not blank"
  | "true or false"
  | "a number above zero";

/** One key of a settings file, of front matter or of a hook, or one variable. */
export interface KeyRow {
  /** What becomes of it. */
  fate: Fate;
  /** What its value must be. */
  type?: ValueType;
  /** Whether it restricts, so that losing or misspelling it leaves a guard inactive. */
  guards?: true;
  /** Other words that people write for it, and that Claude Code ignores. */
  confusedWith?: readonly string[];
}

/** The rows of one kind of object, by key. */
export type KeyTable<Row extends KeyRow = KeyRow> = ReadonlyMap<string, Row>;

/** A table from its rows. */
export const keyTable = <Row extends KeyRow>(rows: Record<string, Row>): KeyTable<Row> => new Map(Object.entries(rows));

/** The row of a key that is carried over. */
export const CARRIED: KeyRow = { fate: { is: "carried" } };
/** The row of a key that is harmless to ignore. */
export const HARMLESS: KeyRow = { fate: { is: "harmless" } };
/** The row of a key that is not carried over. */
export const lostKey = (cause: string, remedy: string): KeyRow => ({ fate: { is: "lost", cause, remedy } });
/** The row of a key that is not carried over, and that few would miss. */
export const minorKey = (cause: string, remedy: string): KeyRow => ({
  fate: { is: "lost", cause, remedy, minor: true },
});
/** The same row, for a key that restricts. */
export const guarding = <Row extends KeyRow>(row: Row): Row => ({ ...row, guards: true });

/** The key of a table that an unknown one most likely stands for. */
export function intendedKey(written: string, table: KeyTable): string | undefined {
  const keys = new Map<string, string>();
  for (const [key, { confusedWith = [] }] of table) for (const word of [key, ...confusedWith]) keys.set(word, key);
  return keys.get(slipFor(written, keys.keys()) ?? "");
}
