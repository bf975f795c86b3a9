import type { Companion, McpCall } from "../companion.ts";
import { readDefaults } from "../store/defaults.ts";
import { accessFor, checkMaterial, rulesFor } from "./access.ts";
import type { Inquiry } from "./conversation.ts";
import { divide } from "./material.ts";
import { findAgent, pickNamed, variantIfOffered } from "./names.ts";
import { fileFacts, framing, numberedListing, paragraphs, tagged } from "./prompts.ts";
import { askOnce } from "./turn.ts";

/** Puts one question to several models at once, outside any session. Throws only when all of them fail. */
export function askPanel(
  companion: Companion,
  names: string[],
  { text, files, domain }: Pick<Inquiry, "text" | "files" | "domain">,
  call: McpCall,
): Promise<string> {
  const { whole } = divide(files, "none");
  const prompt = paragraphs(framing(true, domain), fileFacts(files), tagged("request", text), numberedListing(whole));
  const { values } = readDefaults(companion.runtime);

  return companion.server.use(async (opencode) => {
    const models = new Set(names.map((name) => pickNamed("model", name, opencode.catalog.models)));
    const agent = findAgent(opencode, values.agent);
    await checkMaterial({ companion, call, opencode }, agent, files);
    const rules = rulesFor(agent, accessFor(companion, opencode));

    let finished = 0;
    const answers = await Promise.all([...models].map(async (model) => {
      const variant = variantIfOffered(model, values.variant) || undefined;
      const choice = { model: model.name, agent: agent.name, variant, rules };
      const answer = await askOnce({ companion, call, opencode, choice }, "Companion: panel", prompt).then(
        ({ text }) => ({ section: `## ${model.name}\n\n${text}`, failed: false }),
        (error: Error) => ({ section: `## ${model.name} (failed)\n\n${error.message}`, failed: true }),
      );
      call.progress(`${++finished} of ${models.size} models have answered`);
      return answer;
    }));
    const sections = paragraphs(...answers.map(({ section }) => section));
    if (answers.every(({ failed }) => failed)) throw new Error(sections);
    return sections;
  });
}
