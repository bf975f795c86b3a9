import type { Loaded } from "../catalogue/mod.ts";
import type { Runtime } from "../runtime/mod.ts";
import { describeDiagnostic } from "./diagnostic.ts";

/** Logs what went wrong in loading, and the names that were taken. */
export function logProblems({ log }: Runtime, { setup, catalogue }: Loaded): void {
  for (const problem of setup.diagnostics) {
    log(problem.severity === "info" ? "debug" : "warn", describeDiagnostic(problem));
  }
  for (const { item, name } of catalogue.clashes) {
    const outcome = !name ? "is left out" : name === item.name ? "replaces it" : `is registered as "${name}"`;
    log(name === item.name ? "warn" : "info", `OpenCode already has "${item.name}", so ${item.file} ${outcome}.`);
  }
}
