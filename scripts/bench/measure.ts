/** One line of the results: our figure beside a baseline from the same run. */
export interface Row {
  /** What tells this row from the job's others. */
  on?: string;
  /** What the baseline is. */
  against: string;
  unit: "ms" | "MB" | "chars";
  baseline: number;
  ours: number;
  /** The goal, in words. */
  target?: string;
}

/** What a job is given. */
export interface Bench {
  /** The built package's folder. */
  built: string;
  /** How many samples to take. */
  runs: number;
}

/** Measures something. It throws if the bridge did not do the work. */
export type Job = (bench: Bench) => Promise<Row[]>;

/** Gives the middle value. */
export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1]!;
}

/** Samples both sides in turn, so that a change in the machine's load hits both. The first round only warms up. */
export async function compare(
  runs: number,
  baseline: () => Promise<number>,
  ours: () => Promise<number>,
): Promise<Pick<Row, "baseline" | "ours">> {
  const rounds: [number, number][] = [];
  for (let round = 0; round <= runs; round++) rounds.push([await baseline(), await ours()]);
  rounds.shift();
  return { baseline: median(rounds.map(([first]) => first)), ours: median(rounds.map(([, second]) => second)) };
}
