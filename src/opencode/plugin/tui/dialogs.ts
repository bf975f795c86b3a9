import type { ScreenServices } from "../../../bridge/mod.ts";
import { wrapLine } from "./spans.ts";
import type { ListOption, TerminalUi } from "./ui.ts";

/** The bridge's services, as they are called from the UI. */
export type AskBridge = <Name extends keyof ScreenServices>(
  service: Name,
  ...input: Parameters<ScreenServices[Name]>
) => Promise<Awaited<ReturnType<ScreenServices[Name]>>>;

/** The widest dialog of either version, and what its margins take. */
const DIALOG_COLUMNS = 116;
const MARGINS = 16;
/**
 * "No" comes first and typing filters nothing, so a prompt that was being typed as the list opened cannot say yes.
 * Nor can the up arrow, which leads to the last line of the listing.
 */
const ANSWERS = ["No, go on without it", "Yes, trust this folder"];

/** Shows all that the folder would run, and records a yes. */
export async function offerTrust(ui: TerminalUi, ask: AskBridge, columns: number): Promise<void> {
  const offer = await ask("trustOffer");
  if (offer.files.length === 0) return;
  // A list cuts a long row short, which would hide the end of a command.
  const wrapped = (indent: string) => (line: string) =>
    wrapLine(line, Math.max(10, Math.min(columns, DIALOG_COLUMNS) - MARGINS), ui.widthOf)
      .map((piece, index) => `${indent}${index > 0 ? "↳ " : ""}${piece}`);
  const listing = [
    ...wrapped("")(`${offer.folder} would run or allow:`),
    ...offer.files.flatMap(({ file, lines }) => [...wrapped("")(file), ...lines.flatMap(wrapped("  "))]),
    ...offer.cautions.flatMap(wrapped("")),
  ];
  // No categories: OpenCode 2 would draw each over the end of its row.
  const options = [...ANSWERS, "─".repeat(ANSWERS[1]!.length), ...listing].map((title) => ({ title }));
  const title = `Trust this folder? ${listing.length} lines below, ↓ scrolls`;
  const chosen = await ui.choose({ title, options, searchable: false });
  if (chosen !== 1) return ui.toast("Its hooks and commands stay off. /claude-bridge can ask again.");
  const outcome = await ask("trust", offer);
  if (outcome.kind === "outdated") return await offerTrust(ui, ask, columns);
  ui.toast([`Trusted ${offer.folder}.`, ...outcome.notes].join("\n"));
}

/** Shows the `/claude-bridge` panel, and the details of each row that is chosen, until it is closed. */
export async function showPanel(ui: TerminalUi, ask: AskBridge, columns: number): Promise<void> {
  while (true) {
    const [rows, { waiting }] = await Promise.all([ask("panel"), ask("overview")]);
    const options: ListOption[] = rows.map(({ section, title, status }) => ({
      title,
      category: section,
      footer: status,
    }));
    if (waiting > 0) {
      options.splice(1, 0, { title: "See what waits for trust, and decide", category: rows[0]?.section });
    }
    const chosen = await ui.choose({ title: "claude-bridge", options, searchable: true });
    if (chosen === undefined) return;
    if (waiting > 0 && chosen === 1) return await offerTrust(ui, ask, columns);
    const { section, title, status, details } = rows[waiting > 0 && chosen > 1 ? chosen - 1 : chosen]!;
    await ui.alert(`${section}: ${status}`, [title, ...details].join("\n\n"));
  }
}
