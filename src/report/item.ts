import { type Finding, type Item, type Status, STATUSES } from "./types.ts";

/** A finding, from its parts. */
export const finding = (status: Status, cause: string, remedy: string): Finding => ({ status, cause, remedy });

/** Sorts the worst first. */
export const byStatus = (a: { status: Status }, b: { status: Status }): number =>
  STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status);

/** An item that has the status of its worst finding. */
export function itemOf(subject: Omit<Item, "status" | "findings">, found: (Finding | undefined | false)[] = []): Item {
  const findings = found.filter((each) => !!each).sort(byStatus);
  return { ...subject, status: findings[0]?.status ?? "works", findings };
}

/** Whether it is configured, and yet will not work. */
export const isFaulty = ({ status }: { status: Status }): boolean => /^(fails|skipped|waits)$/.test(status);
