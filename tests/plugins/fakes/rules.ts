// OpenCode's permission rules, as both versions read them. Nothing here is shared with the bridge, which it checks.

/** The rules of a config's `permission` key, in order. */
export function configuredRules(config = {}) {
  return Object.entries(config).flatMap(([permission, value]) =>
    Object.entries(typeof value === "string" ? { "*": value } : value)
      .map(([pattern, action]) => ({ permission, pattern, action }))
  );
}

function fits(pattern, text) {
  const source = pattern.replace(/[.+^${}()|[\]\\]/g, "\\$&").replaceAll("*", ".*").replaceAll("?", ".");
  return new RegExp(`^${source.replace(/ \.\*$/, "( .*)?")}$`, "s").test(text);
}

/** The last matching rule wins for each pattern, and the strictest pattern wins for the check. */
export function effectOf(rules, permission, patterns) {
  const effects = patterns.map((pattern) =>
    rules.findLast((rule) => fits(rule.permission, permission) && fits(rule.pattern, pattern))?.action ?? "allow"
  );
  return ["deny", "ask"].find((effect) => effects.includes(effect)) ?? "allow";
}

/** A tool whose last rule denies everything is not offered to the model. */
export function isOffered(rules, permission) {
  const last = rules.findLast((rule) => fits(rule.permission, permission));
  return !(last?.pattern === "*" && last.action === "deny");
}
