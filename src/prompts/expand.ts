import { dirname } from "node:path";
import { fillVariables, pathVariables, pluginVariables, type Skill } from "../setup/mod.ts";
import { proseOfPieces, splitPieces } from "../text/mod.ts";
import { attachMentions, type Files, findMentions } from "./mentions.ts";
import { createPlaceholders } from "./placeholders.ts";
import { fillScript } from "./script.ts";

/** One invocation of a command or skill. */
export interface ExpandContext extends Files {
  /** Everything typed after the name. */
  args: string;
  /** `${CLAUDE_SESSION_ID}`. */
  sessionId: string;
  /** `${CLAUDE_EFFORT}`. Default: "high". */
  effort?: string;
  /** Runs one embedded command and gives its output. Rejects, with a message for the user, when refused or failed. */
  shell(command: string): Promise<string>;
}

function variablesOf(skill: Skill, { sessionId, project, effort = "high" }: ExpandContext): Record<string, string> {
  return {
    CLAUDE_SESSION_ID: sessionId,
    CLAUDE_EFFORT: effort,
    ...pathVariables(skill, project),
  };
}

/**
 * Gives the text that the model gets for a command or skill. Embedded commands run in order. It rejects when one of
 * them does, or, before any has run, when a value cannot be filled into one as data.
 */
export async function expandSkill(skill: Skill, context: ExpandContext): Promise<string> {
  const variables = variablesOf(skill, context);
  // Typed text may name folders by their variables, but must not get at a plugin's options, which can be secrets.
  const args = fillVariables(context.args.trim(), variables);
  const placeholders = createPlaceholders(args, skill.argumentNames, {
    ...variables,
    ...pluginVariables(skill.plugin),
  });
  const template = splitPieces(skill.body.replaceAll("\r\n", "\n"));
  const pieces = template.map((piece) =>
    "text" in piece
      ? { text: placeholders.fill(piece.text) }
      : { shell: fillScript(piece.shell, placeholders, skill, context.home) }
  );

  let text = "";
  for (const piece of pieces) text += piece.text ?? (await context.shell(piece.shell)).trim();

  const mentions = [
    ...findMentions(proseOfPieces(template)).map((mention) => placeholders.fill(mention)),
    ...findMentions(args),
  ];
  const folder = skill.kind === "skill" ? `Base directory for this skill: ${dirname(skill.file)}\n\n` : "";
  return [
    `<command-instruction>\n${folder}${text.trim()}\n</command-instruction>`,
    ...args && !placeholders.tookArguments() ? [`<user-request>\n${args}\n</user-request>`] : [],
    ...await attachMentions(mentions, context),
  ].join("\n\n");
}
