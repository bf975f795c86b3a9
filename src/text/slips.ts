import leven from "leven";

const lettersOf = (name: string): string => [...name].sort().join("");

/** The name that `written` looks like a slip of the keys for: in another case, with letters swapped, or one or two off. */
export function slipFor(written: string, names: Iterable<string>): string | undefined {
  const typed = written.toLowerCase();
  return [...names].find((each) => {
    const name = each.toLowerCase();
    return lettersOf(name) === lettersOf(typed) || leven(name, typed) <= (name.length > 6 ? 2 : 1);
  });
}
