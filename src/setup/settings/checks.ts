/**
 * Holds the keys of one settings file against Claude Code's tables.
 *
 * @module
 */
import {
  eventRow,
  intendedKey,
  type KeyTable,
  PERMISSION_SETTINGS,
  type SettingRow,
  SETTINGS,
  variableRow,
} from "../../claude/mod.ts";
import { type Reader, report } from "../files.ts";
import { isSet, reportLost, reportUnknown } from "../ignored_keys.ts";
import type { Loading } from "../progress.ts";
import type { Origin } from "../types.ts";
import { type Fields, fieldsOf, hasType, isScalar, listOf, textMapOf } from "../values.ts";
import { describeEnv, hold } from "../waiting.ts";

/** The two objects of a settings file whose keys have rows. */
function levelsOf(values: Fields): [Fields, KeyTable<SettingRow>][] {
  return [[values, SETTINGS], [fieldsOf(values.permissions), PERMISSION_SETTINGS]];
}

/** The first setting whose value has the wrong type. */
export function wrongType(values: Fields): { key: string; flaw: string } | undefined {
  for (const [fields, table] of levelsOf(values)) {
    for (const [key, value] of Object.entries(fields)) {
      const type = table.get(key)?.type;
      if (!hasType(value, type)) return { key, flaw: `is not ${type}` };
    }
  }
}

/** Where an unknown key would have had an effect, and whether it would have guarded there. */
function properPlace(key: string, table: KeyTable): { place: string; guards?: boolean } | undefined {
  const event = eventRow(key);
  if (event) return { place: 'into "hooks"', guards: event.blocks };
  if (table !== SETTINGS) return SETTINGS.has(key) ? { place: "to the top level", ...SETTINGS.get(key) } : undefined;
  const inner = !intendedKey(key, SETTINGS) && intendedKey(key.replace(/^permissions\./, ""), PERMISSION_SETTINGS);
  if (inner) {
    return { place: `into "permissions"${inner === key ? "" : `, as "${inner}"`}`, ...PERMISSION_SETTINGS.get(inner) };
  }
}

/** Reports each setting and each of Claude Code's variables that has no effect. */
export function reportIgnoredSettings(reader: Reader, { scope, file }: Origin, values: Fields): void {
  const about = (name: string) => ({ kind: "settings", name, file }) as const;
  for (const [fields, table] of levelsOf(values)) {
    for (const [key, value] of Object.entries(fields)) {
      const row = table.get(key);
      const proper = row ? undefined : properPlace(key, table);
      if (proper) {
        const unguarded = !!proper.guards;
        const cause = `"${key}" has no effect ${table === SETTINGS ? "at the top level" : 'in "permissions"'}.`;
        report(
          reader,
          unguarded ? "error" : "warning",
          { ...about(key), unguarded },
          cause,
          `Move it ${proper.place}.`,
        );
      } else if (!row) reportUnknown(reader, about(key), key, fields, table, { severity: "warning" });
      else if (row.managedOnly && scope !== "managed") {
        const subject = { ...about(key), unguarded: !!row.guards && isSet(value) };
        report(
          reader,
          "warning",
          subject,
          `"${key}" counts only in managed settings.`,
          "Move it to managed-settings.json.",
        );
      } else reportLost(reader, about(key), key, value, row);
    }
  }
  for (const [name, value] of Object.entries(fieldsOf(values.env))) {
    const row = variableRow(name);
    if (row) reportLost(reader, about(name), name, value, row);
  }
}

function describeSetting(name: string, values: Fields): string {
  const value = values[name];
  if (name === "env") return describeEnv(value, JSON.stringify([values.hooks, values.statusLine])).join(", ");
  if (name === "statusLine") return textMapOf(value).command ?? "";
  const entries = [value, ...Array.isArray(value) ? value : []]
    .flatMap((map) => Object.entries(textMapOf(map)).map((entry) => entry.join(": ")));
  return [...entries, ...listOf(value).filter(isScalar)].join(", ");
}

/** The part of an untrusted repository's settings that is in force. The rest is noted as waiting. */
export function withoutUntrusted(loading: Loading, file: string, values: Fields): Fields {
  const kept: Fields = {};
  for (const [name, value] of Object.entries(values)) {
    const untrusted = name === "env" && loading.trust.inherited ? "applies" : SETTINGS.get(name)?.untrusted;
    if (untrusted === "applies" || untrusted === `applies if ${value === true}`) kept[name] = value;
    const effect = untrusted === "waits" && describeSetting(name, values);
    if (effect) hold(loading, { kind: "settings", name, file, effect });
  }
  return kept;
}
