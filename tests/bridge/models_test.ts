import assert from "node:assert/strict";
import { resolveModel } from "../../src/bridge/models/choose.ts";
import { pickModel, pickVariant } from "../../src/bridge/models/pick.ts";

const CATALOGUE = {
  anthropic:
    "claude-haiku-4-5-20251001 claude-haiku-4-5 claude-3-5-haiku-latest claude-opus-5-5-fast claude-opus-5-5 " +
    "claude-opus-5 claude-sonnet-4-20250514 claude-sonnet-4-5 claude-sonnet-5",
  bedrock: "global.anthropic.claude-opus-5-5 eu.anthropic.claude-opus-4-6-v1 anthropic.claude-opus-5 " +
    "us.anthropic.claude-haiku-5-5 us-gov.anthropic.claude-haiku-4-5-20251001-v1:0 us.anthropic.claude-sonnet-5 " +
    "eu.anthropic.claude-sonnet-4-5-20250929-v1:0 eu.anthropic.claude-sonnet-5 amazon.nova-pro-v1:0",
  vertex: "gemini-3-pro claude-sonnet-4-5@20250929 claude-sonnet-5@default claude-haiku-4-5@20251001",
  router: "qwen/qwen3-coder:free openai/gpt-5 anthropic/claude-sonnet-4.5:thinking anthropic/claude-sonnet-4.5 " +
    "anthropic/claude-sonnet-5 ~anthropic/claude-sonnet-latest anthropic/claude-haiku-4.5 " +
    "anthropic/claude-opus-4.1:free anthropic/claude-opus-5 Qwen3.5-27B-Claude-9.6-Opus-Reasoning-Distilled",
  gateway:
    "anthropic--claude-4.5-sonnet anthropic--claude-4.6-sonnet claude-opus-5@eu claude-opus-5-5 claude-sonnet-5@eu",
};
const MODELS = Object.entries(CATALOGUE).flatMap(([provider, ids]) =>
  ids.split(" ").map((id) => ({ provider, id, free: id.endsWith(":free"), variants: [] }))
);

/** Rows of the caller, the name, and the id that it means. */
const PICKS = {
  "an alias is the newest plain model of its family at the caller's provider": [
    ["anthropic claude-sonnet-4-5", "Haiku", "claude-haiku-4-5"],
    ["anthropic claude-sonnet-4-5", "opus", "claude-opus-5-5"],
    ["anthropic claude-sonnet-4-5", "fable", undefined],
    ["router anthropic/claude-haiku-4.5", "sonnet", "anthropic/claude-sonnet-5"],
    ["router anthropic/claude-haiku-4.5", "opus", "anthropic/claude-opus-5"],
  ],
  "an alias stays in the caller's region": [
    ["bedrock eu.anthropic.claude-sonnet-5", "opus", "eu.anthropic.claude-opus-4-6-v1"],
    ["bedrock eu.anthropic.claude-sonnet-5", "haiku", undefined],
    ["bedrock us-gov.anthropic.claude-sonnet-5", "haiku", "us-gov.anthropic.claude-haiku-4-5-20251001-v1:0"],
    ["bedrock anthropic.claude-sonnet-5", "opus", "anthropic.claude-opus-5"],
    ["gateway claude-sonnet-5@eu", "opus", "claude-opus-5@eu"],
  ],
  "a pinned id is found under the provider's spelling, and else means its family": [
    ["bedrock eu.anthropic.claude-sonnet-5", "claude-sonnet-4-5", "eu.anthropic.claude-sonnet-4-5-20250929-v1:0"],
    ["vertex claude-sonnet-5@default", "claude-sonnet-4-5-20250929", "claude-sonnet-4-5@20250929"],
    ["router anthropic/claude-sonnet-5", "claude-sonnet-4-5", "anthropic/claude-sonnet-4.5"],
    ["gateway anthropic--claude-4.6-sonnet", "claude-sonnet-4-5", "anthropic--claude-4.5-sonnet"],
    ["anthropic claude-opus-5", "us.anthropic.claude-sonnet-4-5-20250929-v1:0", "claude-sonnet-4-5"],
    ["anthropic claude-opus-5", "claude-sonnet-4-0", "claude-sonnet-4-20250514"],
    ["anthropic claude-opus-5", "claude-3-5-haiku-20241022", "claude-3-5-haiku-latest"],
    ["anthropic claude-opus-5", "claude-opus-5-5-fast", "claude-opus-5-5-fast"],
    ["anthropic claude-opus-5", "claude-3-7-sonnet-20250219", "claude-sonnet-5"],
  ],
  "a caller on a free or another maker's model is not moved to a listed Claude": [
    ["router qwen/qwen3-coder:free", "haiku", undefined],
    ["router openai/gpt-5", "claude-sonnet-4-5", undefined],
    ["router anthropic/claude-opus-4.1:free", "haiku", undefined],
    ["router anthropic/claude-opus-4.1:free", "opus", "anthropic/claude-opus-4.1:free"],
    ["router Qwen3.5-27B-Claude-9.6-Opus-Reasoning-Distilled", "haiku", undefined],
    ["vertex gemini-3-pro", "claude-sonnet-5@default", undefined],
    ["bedrock amazon.nova-pro-v1:0", "opus", undefined],
  ],
  "a model that is named in OpenCode's way is taken as it is": [
    ["vertex gemini-3-pro", "anthropic/claude-opus-5", "claude-opus-5"],
    ["vertex claude-sonnet-5@default", "gemini-3-pro", "gemini-3-pro"],
    ["vertex gemini-3-pro", "no-such-model", undefined],
  ],
};

function pick(caller, name, by) {
  const [provider, id] = caller.split(" ");
  return pickModel(name, by, { provider, id }, MODELS)?.id;
}

for (const [title, rows] of Object.entries(PICKS)) {
  Deno.test(
    title,
    () => assert.deepEqual(rows.map(([caller, name]) => [caller, name, pick(caller, name, "file")]), rows),
  );
}

Deno.test("what the user has named moves any caller", () => {
  assert.equal(pick("vertex gemini-3-pro", "haiku", "user"), "claude-haiku-4-5@20251001");
  assert.equal(pick("router qwen/qwen3-coder:free", "claude-sonnet-4-5", "user"), "anthropic/claude-sonnet-4.5");
});

Deno.test("an effort is its namesake among the variants, else the next below, and never one above", () => {
  assert.equal(pickVariant("high", ["low", "high", "max"]), "high");
  assert.equal(pickVariant("max", ["none", "low", "medium", "high", "xhigh"]), "xhigh");
  assert.equal(pickVariant("low", ["minimal", "high"]), "minimal");
  assert.equal(pickVariant("medium", ["none", "high", "max"]), undefined);
});

Deno.test("a variant that an alias's variable names is kept, unless the alias names another", async () => {
  const models = () => Promise.resolve([{ provider: "openai", id: "gpt-5", variants: ["low", "high"] }]);
  const bridge = {
    host: { models, folder: { registrations: [{}] } },
    setup: { settings: { env: { ANTHROPIC_DEFAULT_HAIKU_MODEL: "openai/gpt-5#low" } } },
    runtime: { env: {} },
  };
  const variantOf = async (model) => (await resolveModel(bridge, { refusedModels: [] }, { model }))?.variant;
  assert.deepEqual([await variantOf("haiku"), await variantOf("haiku#high")], ["low", "high"]);
});
