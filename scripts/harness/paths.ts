import { join, resolve } from "node:path";

/** The root of the checkout. */
export const ROOT: string = resolve(import.meta.dirname!, "../..");

/** Where `deno task build` writes the package. */
export const BUILT: string = join(ROOT, "npm");

/** The acceptance cases. */
export const CASES: string = join(ROOT, "fixtures/cases");
