/** How hard a model may be told to think. */
export type Effort = "low" | "medium" | "high" | "xhigh" | "max";

/** The levels, from least to most. */
export const EFFORTS: readonly Effort[] = ["low", "medium", "high", "xhigh", "max"];

/** The level that a value names, if it names one. */
export function effortOf(value: unknown): Effort | undefined {
  return EFFORTS.find((level) => typeof value === "string" && level === value.trim().toLowerCase());
}
