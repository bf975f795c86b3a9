import { basename, extname } from "node:path";

type Language = { name: string; aceMode?: string; extensions?: readonly string[]; filenames?: readonly string[] };

/** Extensions for which the ranking below picks badly. */
const SHARED: Record<string, string> = { ".fs": "F#", ".h": "C or C++", ".m": "Objective-C or MATLAB" };

/** Names a file's language from GitHub Linguist's data, or gives `undefined` when it has none. */
export async function languageOf(path: string): Promise<string | undefined> {
  const languages: Language[] = Object.values(await import("linguist-languages"));
  const named = languages.find(({ filenames }) => filenames?.includes(basename(path)));
  if (named) return named.name;

  // Obscure languages claim common extensions too. The likely one has an editor mode of its own, or lists it first.
  const extension = extname(path).toLowerCase();
  const likelihood = ({ name, aceMode, extensions }: Language) =>
    (aceMode === name.toLowerCase() ? 4 : 0) + (extensions?.[0] === extension ? 2 : 0) + (aceMode === "text" ? 0 : 1);
  const claimants = languages.filter(({ extensions }) => extensions?.includes(extension));
  return SHARED[extension] ?? claimants.sort((a, b) => likelihood(b) - likelihood(a))[0]?.name;
}
