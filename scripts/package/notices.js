// @ts-check
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const PACKAGE_FOLDER = /^.*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/;

/**
 * Gives the licence of every library that has code in the bundles.
 *
 * @param {string[]} inputs The bundled files.
 * @param {string} root Our own folder, which may itself be in a `node_modules`.
 * @returns {string}
 */
export function notices(inputs, root) {
  const folders = inputs.flatMap((path) => path.match(PACKAGE_FOLDER)?.[0] ?? []).filter((folder) => folder !== root);
  return ["# Third-party notices\n", ...[...new Set(folders)].map(notice).sort()].join("\n");
}

/** @param {string} folder */
function notice(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const file = readdirSync(folder).find((file) => /^(licen[cs]e|copying)/i.test(file));
  const text = file ? readFileSync(join(folder, file), "utf8").trim() : license;
  if (!text) throw new Error(`Package "${name}" states no licence`);
  return `## ${name} ${version}\n\n\`\`\`text\n${text}\n\`\`\`\n`;
}
