import type { Verdict } from "./types.ts";

/** The verdict of a hook that said nothing. */
export const silence = (): Verdict => ({ context: [], notices: [] });

/**
 * Folds verdicts, given in the order in which they arrived. A block beats ask, and ask beats allow. Of two new inputs
 * or outputs the later one wins whole, as in Claude Code.
 */
export function foldVerdicts(verdicts: readonly Verdict[]): Verdict {
  const joined = (a?: string, b?: string) => a && b ? `${a}\n${b}` : a || (b ?? a);
  return verdicts.reduce((all, one) => ({
    block: joined(all.block, one.block),
    permission: all.permission === "ask" ? "ask" : one.permission ?? all.permission,
    question: joined(all.question, one.question),
    halt: joined(all.halt, one.halt),
    context: [...all.context, ...one.context],
    notices: [...all.notices, ...one.notices],
    updatedInput: one.updatedInput ?? all.updatedInput,
    updatedOutput: one.updatedOutput ?? all.updatedOutput,
    withheld: all.withheld ?? one.withheld,
    updatedPermissions: one.updatedPermissions ?? all.updatedPermissions,
    watchPaths: one.watchPaths ? [...all.watchPaths ?? [], ...one.watchPaths] : all.watchPaths,
  }), silence());
}
