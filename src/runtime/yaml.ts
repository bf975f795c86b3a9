/**
 * js-yaml, set up to read what Bun's parser reads. Claude Code and OpenCode both run on Bun, so that is the result
 * which `doctor` has to give under Node and Deno.
 *
 * @module
 */
import { CORE_SCHEMA, defineScalarTag, legacyMapTag, load, mergeTag, YAMLException } from "js-yaml";

/** Bun passes over a tag that it does not know, as in `!important text`. */
const unknownTags = defineScalarTag("", {
  matchByTagPrefix: true,
  resolve: (text) => text || null,
  identify: () => false,
});
const schema = CORE_SCHEMA.withTags(mergeTag, legacyMapTag, unknownTags);
/** Each of these costs one more parse. */
const MOST_CLOSERS = 100;

/** Parses one YAML document. The last of two equal keys wins, and `]` or `}` may stand as far left as its key. */
export function parseYaml(text: string): unknown {
  // js-yaml takes a tab between a key and its `[` for indentation.
  text = text.replace(/^([\w-]+:) *\t[ \t]*/gm, "$1 ");
  for (let closers = 0;; closers++) {
    try {
      return load(text, { schema, json: true });
    } catch (error) {
      const at = error instanceof YAMLException && error.reason === "deficient indentation" && error.mark?.position;
      if (!at || !/[\]}]/.test(text[at] ?? "") || closers === MOST_CLOSERS) throw error;
      text = `${text.slice(0, at)} ${text.slice(at)}`;
    }
  }
}
