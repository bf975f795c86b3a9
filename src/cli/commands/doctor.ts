import { optionsOf } from "../../catalogue/registrations.ts";
import { createReport, finding, isFaulty, type Item, itemOf, reportText } from "../../report/mod.ts";
import type { Runtime } from "../../runtime/ports.ts";
import { profileOf, tooOld } from "../../opencode/profile.ts";
import { loadMemory } from "../../setup/mod.ts";
import { kindAt } from "../../setup/files.ts";
import { type Command, type Context, UsageError } from "../context.ts";
import {
  installedOpenCode,
  loadAs,
  type Registered,
  type Survey,
  surveyOpenCode,
  UPGRADE_REMEDY,
} from "../../opencode/install/mod.ts";

const NO_OPENCODE = finding(
  "differs",
  "No OpenCode on the PATH tells its version, so this report assumes OpenCode 1.",
  "Install OpenCode, or pass --opencode 1 or 2.",
);
const NOT_REGISTERED = finding("fails", "OpenCode does not load the bridge.", "Run claude-bridge install.");
const ONLY_CONVERTED = finding(
  "differs",
  "Only the converted plugin is loaded, so only this repository's hooks are in force and listed.",
  "Run claude-bridge install for the rest of your setup.",
);
const IN_CODE = finding(
  "differs",
  "Its options are in code, which doctor does not run, so this report assumes none.",
  "Use /claude-bridge inside OpenCode.",
);
const SERVICE = finding(
  "works",
  "Under OpenCode 2's shared service, hooks get the service's environment and not your terminal's.",
  'Put the variables that they need in "env" in the settings.',
);

async function versionOf(
  { runtime, flags: { opencode } }: Context,
): Promise<{ major: 1 | 2; text: string } | undefined> {
  if (opencode === "1" || opencode === "2") return { major: opencode === "1" ? 1 : 2, text: opencode };
  if (opencode !== undefined) throw new UsageError(`--opencode takes 1 or 2, not "${opencode}".`);
  const installed = await installedOpenCode(runtime);
  return installed.kind === "found" ? { major: installed.profile.major, text: installed.version } : undefined;
}

function registrationItem(runtime: Runtime, { file, registration, path, inCode }: Registered, version: 1 | 2): Item {
  const found = path && kindAt(runtime, path);
  const cause = path && (!found ? "is gone" : found === "file" && version === 2 && "is a file, which OpenCode 2 skips");
  return itemOf({ kind: "bridge", name: registration === "repository" ? "converted plugin" : "registration", file }, [
    !!cause && finding("fails", `It names ${path}, which ${cause}.`, "Run claude-bridge install."),
    inCode && IN_CODE,
  ]);
}

/** What is known of the installation itself. */
function installation(runtime: Runtime, { configs, registered }: Survey, version: 1 | 2): Item[] {
  const isWhole = registered.some(({ registration }) => registration !== "repository");
  return [
    ...configs.flatMap(({ file, fault }) =>
      !fault ? [] : itemOf({ kind: "bridge", name: "OpenCode's config", file, line: fault.line }, [
        finding("fails", fault.cause, fault.remedy),
      ])
    ),
    ...isWhole ? [] : [
      itemOf({ kind: "bridge", name: "registration" }, [registered.length > 0 ? ONLY_CONVERTED : NOT_REGISTERED]),
    ],
    ...registered.map((each) => registrationItem(runtime, each, version)),
  ];
}

/** Reports what the plugin would load here, and how each item would fare. */
export const doctor: Command = async (context) => {
  const { runtime, terminal, directory, flags, style } = context;
  const installed = await versionOf(context);
  const version = installed?.major ?? 1;
  const survey = surveyOpenCode(runtime, directory, profileOf(version));
  const loaded = loadAs(runtime, survey, survey.registered);
  const options = optionsOf(survey.registered.map(({ registration }) => registration));
  const hasMemory = survey.registered.length === 0 || options.some(({ memory }) => memory !== false);
  const outdated = installed && tooOld(installed.text);
  const own = [
    ...outdated ? [itemOf({ kind: "bridge", name: "OpenCode" }, [finding("fails", outdated, UPGRADE_REMEDY)])] : [],
    ...installation(runtime, survey, version),
    ...installed ? [] : [itemOf({ kind: "bridge", name: "OpenCode" }, [NO_OPENCODE])],
    ...version === 2 && loaded.setup.hooks.length ? [itemOf({ kind: "bridge", name: "environment" }, [SERVICE])] : [],
  ];
  const memory = hasMemory ? loadMemory(runtime, loaded.setup) : undefined;
  const report = createReport({ runtime, ...loaded, profile: profileOf(version), memory }, own, installed?.text);
  terminal.print(
    flags.json
      ? JSON.stringify(report, null, 2)
      : reportText(report, { home: runtime.home, extent: flags.all ? "all" : "screen", style }),
  );
  return report.items.some(isFaulty) ? 1 : 0;
};
