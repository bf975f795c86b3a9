/**
 * A folder's setup as OpenCode gets it: every registration of the plugin merged into one setup, and each item under
 * the name that it has there.
 *
 * @module
 */
export {
  agentWithholds,
  claudeAgentName,
  createCatalogue,
  hostAgentName,
  type Loaded,
  STATUS_COMMAND,
  STATUS_DESCRIPTION,
  type Taken,
} from "./catalogue.ts";
export { type Folder, folderOptions, loadFolder, openFolder } from "./folder.ts";
export { type BridgeOptions, loadRegistered, optionsOf, type Registration } from "./registrations.ts";
export {
  listedLine,
  memoryText,
  shareOfWindow,
  type SkillListing,
  skillListing,
  styleText,
  toolNameNote,
} from "./request_texts.ts";
