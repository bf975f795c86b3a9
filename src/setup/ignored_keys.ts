/**
 * Names what a file says in vain: keys that are not carried over, and keys that Claude Code does not know either.
 *
 * @module
 */
import { intendedKey, type KeyRow, type KeyTable } from "../claude/mod.ts";
import { type ProblemSite, type Reader, report } from "./files.ts";
import { type Fields, fieldsOf, flagOf } from "./values.ts";

const SHOWN_LENGTH = 60;
/** Keys that people add as comments. */
const COMMENT = /^(\/\/|#|[_$]+(comment|note|doc)|comment$)/i;

/** How one object's unknown keys are reported. */
export interface Strays {
  /** The severity of a key that would not have held a guard. */
  severity: "info" | "warning";
  /** Whether what the object belongs to can guard at all. By default it can. */
  mayGuard?: boolean;
}

/** A library of items repeats its few stray keys, so each is looked up once. */
const guesses = new Map<KeyTable, Map<string, string | undefined>>();
const MOST_GUESSES = 1000;

function guess(written: string, table: KeyTable): string | undefined {
  const known = guesses.get(table) ?? new Map();
  guesses.set(table, known);
  if (known.has(written)) return known.get(written);
  const key = intendedKey(written, table);
  if (known.size < MOST_GUESSES) known.set(written, key);
  return key;
}

/** Whether a value asks for something. One that is empty or off loses nothing by being ignored. */
export function isSet(value: unknown): boolean {
  if (typeof value !== "object") return value !== undefined && value !== "" && flagOf(value) !== false;
  return Object.keys(value ?? {}).length > 0 && fieldsOf(value).enabled !== false;
}

/** Reports a key if its row says that it is not carried over. */
export function reportLost(
  reader: Reader,
  subject: ProblemSite,
  key: string,
  value: unknown,
  { fate, guards }: KeyRow,
): void {
  if (fate.is !== "lost" || guards && !isSet(value)) return;
  const where: ProblemSite = { ...subject, dueTo: "host", ...guards && { unguarded: true } };
  report(reader, fate.minor ? "info" : "warning", where, `"${key}" ${fate.cause}.`, fate.remedy);
}

/** Reports a key that has no row, with the one that it most likely stands for. */
export function reportUnknown(
  reader: Reader,
  subject: ProblemSite,
  key: string,
  fields: Fields,
  table: KeyTable,
  { severity, mayGuard = true }: Strays,
): void {
  if (COMMENT.test(key)) return;
  const meant = guess(key, table);
  const row = meant === undefined ? undefined : table.get(meant);
  // Files that serve several tools hold the right key beside another tool's word for it.
  const isSpare = meant !== undefined && Object.hasOwn(fields, meant) && row?.confusedWith?.includes(key) &&
    severity === "info";
  const cause = `"${key.slice(0, SHOWN_LENGTH)}" is no key that Claude Code reads here, so it has no effect.`;
  const remedy = meant ? `Did you mean "${meant}"?` : "Check its spelling, or remove it.";
  if (mayGuard && row?.guards && isSet(fields[key]) && !isSpare) {
    report(reader, "error", { ...subject, unguarded: true }, cause, remedy);
  } else report(reader, severity, subject, cause, remedy);
}

/** Reports each key of an object that has no effect. */
export function reportIgnored(
  reader: Reader,
  subject: ProblemSite,
  fields: Fields,
  table: KeyTable,
  strays: Strays,
): void {
  for (const key in fields) {
    const row = table.get(key);
    if (!row) reportUnknown(reader, subject, key, fields, table, strays);
    else if (row.fate.is === "lost") reportLost(reader, subject, key, fields[key], row);
  }
}
