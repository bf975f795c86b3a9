import leven from "leven";

const lettersOf = (name: string) => name.toLowerCase().replace(/[-_. ]/g, "");
const sorted = (letters: string) => [...letters].sort().join("");

/** The name that a misspelt one most likely stands for, whatever its letter case and separators. */
export function slipFor<Name extends string>(written: string, names: Iterable<Name>): Name | undefined {
  const typed = lettersOf(written);
  let best = { name: undefined as Name | undefined, distance: typed.length < 8 ? 2 : 3 };
  for (const name of names) {
    const letters = lettersOf(name);
    // Slips seldom touch the first letter, while `books` and `hooks` are different words.
    if (letters[0] !== typed[0] && typed.length < 8 || Math.abs(letters.length - typed.length) > 2) continue;
    const edits = leven(typed, letters);
    const distance = edits === 2 && sorted(typed) === sorted(letters) ? 1 : edits;
    if (distance < best.distance) best = { name, distance };
  }
  return best.name;
}
