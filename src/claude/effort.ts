/** How hard a model may be told to think, from least to most. */
export const EFFORTS = ["low", "medium", "high", "xhigh", "max"] as const;

/** One of those levels. */
export type Effort = typeof EFFORTS[number];

/** The level that a value names, if it names one. */
export function effortOf(value: unknown): Effort | undefined {
  return EFFORTS.find((level) => typeof value === "string" && level === value.trim().toLowerCase());
}
