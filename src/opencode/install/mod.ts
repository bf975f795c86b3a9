/**
 * OpenCode as it lies on disk: its program, its config files, and the copies of the bridge that those name.
 *
 * `program.ts` finds the program and `survey.ts` reads the config. To install, `scope.ts` plans the config's new text
 * with `edit.ts`, and `copy.ts` or `project_copy.ts` writes the copy.
 *
 * @module
 */
export { CONFIG_NAMES, EITHER_LAYOUT } from "./config.ts";
export { type FileTexts, writeUserCopy } from "./copy.ts";
export { projectCopy, userCopy } from "./entries.ts";
export { installedOpenCode, requireRecent, UPGRADE_REMEDY } from "./program.ts";
export { editedFiles, projectFiles, requireInside, wasWritten, writeProjectFiles } from "./project_copy.ts";
export { type InstallScope, planEntry, planRemoval, planTerminalEntry, projectScope, userScope } from "./scope.ts";
export {
  loadAs,
  loadsTerminalPart,
  pluginFiles,
  type Registered,
  type Survey,
  surveyOpenCode,
  trustOf,
} from "./survey.ts";
