import { join, resolve } from "node:path";
import process from "node:process";

/** The root of the checkout. */
export const ROOT: string = resolve(import.meta.dirname!, "../..");

/** Where `deno task build` writes the package. */
export const BUILT: string = join(ROOT, "npm");

/** The acceptance cases. */
export const CASES: string = join(ROOT, "fixtures/cases");

/** The folder in which the user typed the command. A task itself runs in the root. */
export const CALLED_FROM: string = process.env.INIT_CWD ?? process.cwd();
