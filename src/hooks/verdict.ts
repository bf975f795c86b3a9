import type { HookRun, Verdict } from "./types.ts";

/** The verdict of a hook that said nothing. */
export const silence = (): Verdict => ({ context: [], notices: [] });

/** Folds verdicts, given in the order in which they arrived: a block beats ask beats allow, and the last rewrite wins. */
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

/** A word or two for what a run came to. */
export function summarizeRun({ verdict, failure, background }: HookRun): string {
  const effects = [
    background && "background",
    failure && "failed",
    verdict.block !== undefined && "block",
    verdict.permission,
    verdict.halt !== undefined && "end turn",
    verdict.updatedInput && "new input",
    verdict.updatedOutput !== undefined && "new output",
    verdict.context.length > 0 && "context",
  ];
  return effects.filter(Boolean).join(", ") || "no decision";
}
