import type { Diagnostic } from "./origin.ts";

/** A CLAUDE.md, rule, import, auto-memory index or output style. */
export interface MemoryFile {
  /** Where it is. */
  file: string;
  /** The `memory_type` of the InstructionsLoaded event. */
  type: "Managed" | "User" | "Project" | "Local" | "AutoMem";
  /** Its text, without front matter and block comments. Imports are files of their own. */
  text: string;
  /** The file that imports it. */
  parent?: string;
  /** A rule's `paths`. */
  globs?: string[];
}

/** The instructions of one folder. */
export interface Memory {
  /** What every request carries, in order, each file once. */
  always: MemoryFile[];
  /** Rules that wait for a matching file. */
  conditional: MemoryFile[];
  /** The output style, for the main conversation only. */
  style?: { name: string; file: string; text: string };
  /** The files and folders whose modification times tell of a change. Some may not exist. `forFile` adds to it. */
  paths: string[];
  /** Problems found. */
  diagnostics: Diagnostic[];
  /** The subfolder files and rules that apply to a touched file, with their imports. */
  forFile(path: string): MemoryFile[];
}
