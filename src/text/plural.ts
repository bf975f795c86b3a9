/** A number with its noun, as in `1 hook` and `2,000 hooks`. */
export function counted(count: number, noun: string): string {
  const figure = String(count).replace(/\B(?=(\d{3})+$)/g, ",");
  return `${figure} ${noun}${count === 1 ? "" : "s"}`;
}
