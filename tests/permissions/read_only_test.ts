import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { assertEffects, policyOf } from "./support.ts";

const policy = policyOf({ defaultMode: "default" });

Deno.test("an ordinary line runs unasked if it does in Claude Code, and is asked about unless it only reads", () => {
  const rows = readFileSync(new URL("ordinary_lines.txt", import.meta.url), "utf8").split("\n").map((row) =>
    row.split("\t")
  );
  const [runs, reads, asks] = ["runs", "reads", "asks"].map((kind) =>
    rows.filter(([first]) => first === kind).map(([, line]) => line)
  );
  assert.deepEqual([runs.length, reads.length, asks.length], [217, 26, 204]);
  assertEffects(policy, { none: [...runs, ...reads], ask: asks });
});

Deno.test("a reading program is asked about when its arguments make it write, run code or show secrets", () => {
  assertEffects(policy, {
    ask: [
      ...[
        "date 01010000",
        "date -us 1",
        "date -f /etc/a",
        "hostname new",
        "hostname -F a",
        "history -w a",
        "arch -arm64 sh",
      ],
      ...["ps eww", "ps -axe", "ps -E", "ps -o environ", "lsof -Db", "lsof +m a", "ss -K", "ss --diag=a", "tput reset"],
      ...[
        "ifconfig eth0 down",
        "ip addr add a",
        "ip a flush",
        "man -P sh ls",
        "man ./a",
        "base64 -o a",
        "node -v a.js",
      ],
      ...["fd -Hx rm", "fd --exec-batch rm", "fd --search-path /etc a", "fd a /etc", "docker -H a ps", "docker run a"],
      ...["git stash show --output=a", "git stash drop", "git reflog delete a", "git reflog show --ext-diff"],
      ...["git ls-remote --upload-pack=sh .", "git ls-remote a", "sed 's/[/]/b/w a' b", "sed 's/[a]/b/e' c"],
      ...["ls | xargs -a /etc/a wc", "ls | xargs -I wc wc", "ls | xargs ./wc", "ls | xargs sh", "ls | xargs sort"],
      ...[
        "ls | xargs --process-slot-var=PATH wc",
        "echo /etc/a | xargs head",
        "$'tr\\0'uncate a",
        "{rm,a}",
        "cat {~/a,b}",
      ],
    ],
  });
});
