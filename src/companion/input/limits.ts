/** The most that one call takes. */
export const LIMITS = {
  /** Characters of a message or of inline code. */
  message: 500_000,
  /** Files. */
  files: 200,
  /** Bytes of all files together. */
  bytes: 8 * 1024 * 1024,
  /** Lines of all files together. */
  lines: 200_000,
  /** Characters of attached text in one request to a model. */
  request: 600_000,
} as const;

/** Writes a number with separators, the same in every locale. */
export function figure(value: number): string {
  return value.toLocaleString("en-US");
}

/** A number and its noun: `1 line`, `2,000 lines`. */
export function count(value: number, noun: string): string {
  return `${figure(value)} ${noun}${value === 1 ? "" : "s"}`;
}
