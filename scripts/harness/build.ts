import process from "node:process";
import { assemble } from "../package/assemble.js";
import { removeFolder, temporaryFolder } from "./layout.ts";

/** Builds the sources, without types, into a folder that lasts as long as this process. */
export async function temporaryBuild(): Promise<string> {
  const folder = temporaryFolder("bridge");
  process.on("exit", () => removeFolder(folder));
  await assemble(folder);
  return folder;
}
