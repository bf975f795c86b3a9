// Short ways to write a scenario's calls and settings.
import { says } from "../project.ts";

export const bash = (command, more) => ({ tool: "Bash", input: { command, ...more } });
export const read = (file_path) => ({ tool: "Read", input: { file_path } });
export const write = (file_path, content = "new\n") => ({ tool: "Write", input: { file_path, content } });
export const grep = (pattern) => ({ tool: "Grep", input: { pattern } });
export const agent = (subagent_type, prompt) => ({
  tool: "Agent",
  input: { subagent_type, prompt, description: "Job" },
});
export const mcp = (server, tool, input = {}) => ({ tool: `mcp__${server}__${tool}`, input });

/** A script for OpenCode 2's `execute` tool. */
export const script = (code) => ({ tool: "execute", input: { code } });

/** A GPT model's patch, from the lines between its first and its last. */
export function patch(...lines) {
  const input = { patchText: ["*** Begin Patch", ...lines, "*** End Patch"].join("\n") };
  return { tool: "patch", input, opencode: { tool: "apply_patch", input } };
}

/** A settings file with permission rules alone. */
export const rules = (permissions) => ({ ".claude/settings.json": { permissions } });

/** A hook's command that blocks with a reason when its payload holds a text. */
export const blocks = (text, reason) => `if grep -q '${text}'; then echo '${reason}' >&2; exit 2; fi`;

/** A hook's command that adds its payload to a file. */
export const recordsTo = (name) => `printf '%s\\n' "$(cat)" >> "$CLAUDE_PROJECT_DIR/${name}"`;

/** A hook's command that gives an event's own output. */
export const outputs = (hookEventName, fields) => says({ hookSpecificOutput: { hookEventName, ...fields } });
