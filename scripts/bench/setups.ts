import { baseEnvironment, type Layout, layOut, type Place, removeFolder } from "../harness/mod.ts";

type Files = Record<string, unknown>;

/** A quick hook that leaves a line in `$OUT/ran` each time. */
export const QUICK_HOOK = 'read -r line; echo 1 >> "$OUT/ran"';

/** Gives `count` each of agents, commands and skills. */
export function library(count: number): Files {
  const files: Files = {};
  for (let n = 0; n < count; n++) {
    const body = `Guidance for item ${n}, of the length that real files have.\n`.repeat(100);
    const about = `Use this when the work concerns area ${n}, its tests, its build or its release notes.`;
    const file = (fields: string) => `---\n${fields}\n---\n${body}`;
    files[`.claude/agents/agent-${n}.md`] = file(
      `name: agent-${n}\ndescription: ${about}\ntools: Read, Grep, Bash\nmodel: inherit`,
    );
    files[`.claude/commands/command-${n}.md`] = file(`description: ${about}\nallowed-tools:\n  - Read`) + "$ARGUMENTS";
    files[`.claude/skills/skill-${n}/SKILL.md`] = file(`name: skill-${n}\ndescription: >\n  ${about}`);
  }
  return files;
}

/** Gives settings that run the commands on each of the events. */
export function hooks(matcher: string, commands: string[], events = ["PreToolUse"]): Files {
  const groups = [{ matcher, hooks: commands.map((command) => ({ type: "command", command })) }];
  return { ".claude/settings.json": { hooks: Object.fromEntries(events.map((event) => [event, groups])) } };
}

/** Lays out a project for programs that need no model. Declare it with `using`. */
export function project(files: Files): Layout & Place & Disposable {
  const layout = layOut({ files });
  return {
    ...layout,
    cwd: layout.dirs.project,
    env: baseEnvironment(layout),
    [Symbol.dispose]: () => removeFolder(layout.root),
  };
}
