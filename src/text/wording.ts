/** A number with its noun, as in `1 hook` and `2,000 hooks`. */
export function counted(count: number, noun: string): string {
  const figure = String(count).replace(/\B(?=(\d{3})+$)/g, ",");
  return `${figure} ${noun}${count === 1 ? "" : "s"}`;
}

/** One line in which the characters that could steer a terminal, or hide text on it, are spelled out. */
export function printable(text: string): string {
  return text.replace(
    // deno-lint-ignore no-control-regex
    /[\0-\x1f\x7f-\x9f\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069]/g,
    (mark) => mark < " " ? JSON.stringify(mark).slice(1, -1) : `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
