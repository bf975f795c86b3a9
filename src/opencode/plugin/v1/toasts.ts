import type { Runtime } from "../../../runtime/mod.ts";
import type { Client } from "./api.ts";

const TOAST_MS = 8000;

/** Gives the function that shows a text as a toast. A toast replaces the one before, so each repeats the recent ones. */
export function createToaster(client: Client, { now }: Runtime): (text: string) => void {
  let toasts: { text: string; time: number }[] = [];
  return (text) => {
    const time = now();
    const showing = toasts.filter((toast) => toast.text !== text && time - toast.time < TOAST_MS);
    toasts = [...showing.slice(-3), { text, time }];
    const message = toasts.map((toast) => toast.text).join("\n\n");
    const body = { title: "claude-bridge", message, variant: "warning" as const, duration: TOAST_MS };
    client.tui.showToast({ body }).catch(() => {});
  };
}
