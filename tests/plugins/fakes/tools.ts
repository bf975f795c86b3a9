// What OpenCode's built-in tools do. They work on the real files of the test's project, and never on the network.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, join, matchesGlob, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";

const pathOf = (input, { directory }) => resolve(directory, input.filePath ?? input.path ?? ".");

function save(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

function replaceIn(path, before, after) {
  const text = readFileSync(path, "utf8");
  if (!text.includes(before)) throw new Error(`Could not find the text to replace in ${path}`);
  return text.replace(before, () => after);
}

function filesUnder(path, pattern = "*") {
  if (statSync(path).isFile()) return [path];
  return readdirSync(path, { recursive: true }).sort()
    .filter((name) => matchesGlob(name, pattern.includes("/") ? pattern : `**/${pattern}`))
    .map((name) => join(path, name)).filter((file) => statSync(file).isFile());
}

/** The sections of a patch. Each may have one hunk. */
function changesOf({ patchText }, { directory }) {
  const sections = patchText.matchAll(
    /^\*\*\* (Add|Update|Delete) File: (.*)\n(?:\*\*\* Move to: (.*)\n)?((?:[-+ @].*\n)*)/gm,
  );
  return Array.from(sections, ([, type, from, to = from, body]) => {
    const side = (marks) => body.match(new RegExp(`(?<=^[${marks}]).*\n`, "gm"))?.join("") ?? "";
    return { type, from: resolve(directory, from), to: resolve(directory, to), before: side("- "), after: side("+ ") };
  });
}

const onePath = (input, world) => [pathOf(input, world)];

/**
 * Each tool's permission, the `paths` or other `patterns` that it is checked with, and its work. That gives the `text`
 * for the model, OpenCode 1's `metadata` and OpenCode 2's `output`.
 */
const TOOLS = {
  shell: {
    ids: ["bash", "shell"],
    patterns: ({ command }) => command.split(/&&|\|\||[;|\n]/).map((part) => part.trim()),
    async run({ command, workdir = "." }, { directory }, { env, signal }) {
      const args = ["-c", `exec 2>&1\n${command}`];
      const cwd = resolve(directory, workdir);
      const { stdout, code: exit } = await new Deno.Command("bash", { args, cwd, env, clearEnv: true, signal })
        .output();
      const text = new TextDecoder().decode(stdout) || "(no output)";
      return { text, metadata: { output: text, exit }, output: { output: text, exit, status: "completed" } };
    },
  },
  read: {
    paths: onePath,
    run(input, world) {
      const path = pathOf(input, world);
      if (!existsSync(path)) throw new Error(`File not found: ${path}`);
      const content = readFileSync(path, "utf8");
      const lines = content.replace(/\n$/, "").split("\n").map((line, index) => `${index + 1}: ${line}`);
      return {
        text: `<path>${path}</path>\n<type>file</type>\n<content>\n${lines.join("\n")}\n</content>`,
        metadata: { preview: content, loaded: [], display: { path, text: content, totalLines: lines.length } },
        output: { type: "file", uri: pathToFileURL(path).href, content, mime: "text/plain" },
      };
    },
  },
  write: {
    permission: "edit",
    paths: onePath,
    run(input, world) {
      const target = pathOf(input, world);
      const existed = existsSync(target);
      save(target, input.content);
      const metadata = { filepath: target, exists: existed };
      return { text: "Wrote file successfully.", metadata, output: { operation: "write", target, existed } };
    },
  },
  edit: {
    paths: onePath,
    run(input, world) {
      const path = pathOf(input, world);
      save(path, replaceIn(path, input.oldString, input.newString));
      return { text: "Edit applied successfully.", output: { files: [{ file: path }], replacements: 1 } };
    },
  },
  patch: {
    ids: ["apply_patch", "patch"],
    permission: "edit",
    paths: (input, world) => changesOf(input, world).flatMap(({ from, to }) => [from, to]),
    run(input, world) {
      const applied = changesOf(input, world).map(({ type, from, to, before, after }) => {
        if (type !== "Delete") save(to, type === "Add" ? after : replaceIn(from, before, after));
        if (type === "Delete" || from !== to) rmSync(from);
        return { type: type.toLowerCase(), target: to };
      });
      const files = applied.map(({ type, target }) => ({ type, filePath: target }));
      return { text: "Success. Updated the files.", metadata: { files }, output: { applied, files } };
    },
  },
  glob: {
    patterns: ({ pattern }) => [pattern],
    run(input, world) {
      const files = filesUnder(pathOf(input, world), input.pattern);
      const output = files.map((path) => ({ path, type: "file" }));
      return { text: files.join("\n") || "No files found", metadata: { count: files.length }, output };
    },
  },
  grep: {
    patterns: ({ pattern }) => [pattern],
    run(input, world) {
      const output = filesUnder(pathOf(input, world), input.include).flatMap((path) =>
        readFileSync(path, "utf8").split("\n").map((text, index) => ({ entry: { path }, line: index + 1, text }))
      ).filter(({ text }) => new RegExp(input.pattern).test(text));
      const files = [...Map.groupBy(output, ({ entry }) => entry.path)].map(([path, found]) =>
        [`${path}:`, ...found.map(({ line, text }) => `  Line ${line}: ${text}`)].join("\n")
      );
      const text = files.length ? `Found ${output.length} matches\n${files.join("\n\n")}` : "No files found";
      return { text, metadata: { matches: output.length }, output };
    },
  },
  webfetch: {
    patterns: ({ url }) => [url],
    run({ url }, { reached }) {
      reached.push(url);
      const text = `The page at ${url}`;
      return { text, output: { url, contentType: "text/plain", output: text } };
    },
  },
};

/** The built-in tools of one version, by id. `checks` lists the permission checks that a call makes, in order. */
export function builtInTools(major, world) {
  const nameOf = (path) => {
    const inside = relative(world.directory, path);
    return major === 2 && inside.startsWith("..") ? path : inside;
  };
  return Object.fromEntries(
    Object.entries(TOOLS).map(([name, { ids, permission, paths, patterns, run }]) => {
      const id = ids?.[major - 1] ?? name;
      function checks(input) {
        const files = paths?.(input, world) ?? [];
        const outside = files.filter((path) => nameOf(path).startsWith("..") || isAbsolute(nameOf(path)));
        return [
          ...outside.map((path) => ["external_directory", [join(dirname(path), "*")]]),
          [permission ?? id, patterns?.(input) ?? files.map(nameOf)],
        ];
      }
      return [id, { permission: permission ?? id, checks, run: (input, call) => run(input, world, call) }];
    }),
  );
}

/** GPT models get the patch tool in place of `edit` and `write`. */
export const suitsModel = (id, model) => !(model.includes("gpt-") ? /^(edit|write)$/ : /^(apply_)?patch$/).test(id);

/** The tools of the configured servers that the test supplies. Each call is noted in `reached`. */
export function serverTools(configured, { servers, reached }) {
  return configured.flatMap((server) =>
    Object.entries(servers[server] ?? {}).map(([name, answer]) => {
      const id = `${server}_${name}`.replace(/[^\w-]/g, "_");
      return {
        id,
        server,
        name,
        description: answer.description ?? "",
        call: (input) => (reached.push(id), answer(input)),
      };
    })
  );
}

/** The files that a prompt names with `@`. */
export function mentionedFiles(text, { directory }) {
  return Array.from(text.matchAll(/(?<=^|\s)@(\S+)/g), ([, name]) => ({ name, path: resolve(directory, name) }))
    .filter(({ path }) => statSync(path, { throwIfNoEntry: false })?.isFile())
    .map((file) => ({ ...file, url: pathToFileURL(file.path).href }));
}
