import { optionsOf } from "../../catalogue/mod.ts";
import {
  loadAs,
  loadsTerminalPart,
  type Registered,
  type Survey,
  surveyOpenCode,
  UPGRADE_REMEDY,
} from "../../opencode/install/mod.ts";
import { OPENCODE_1, type OpenCodeProfile, tooOld } from "../../opencode/mod.ts";
import {
  createReport,
  doubt,
  type Explanation,
  fault,
  isFaulty,
  type Item,
  itemOf,
  reportJson,
  reportText,
} from "../../report/mod.ts";
import type { Runtime } from "../../runtime/mod.ts";
import { kindAt, loadMemory } from "../../setup/mod.ts";
import type { CliCommand } from "../context.ts";
import { judgedFor } from "../opencode.ts";

const NO_OPENCODE = doubt(
  "No OpenCode on the PATH tells its version, so this report assumes OpenCode 1.",
  "Install OpenCode, or pass --opencode 1 or 2.",
);
const NOT_REGISTERED = fault("OpenCode does not load the bridge.", "Run claude-bridge install.");
const ONLY_CONVERTED = doubt(
  "Only the converted plugin is loaded, so only this repository's hooks are in force and listed.",
  "Run claude-bridge install for the rest of your setup.",
);
const NO_TERMINAL_PART = doubt(
  "No tui.json or tui.jsonc names the bridge, so your status line does not show.",
  "Run claude-bridge install.",
);
const IN_CODE = doubt(
  "Its options are in code, which doctor does not run, so this report assumes none.",
  "Use /claude-bridge inside OpenCode.",
);
const SERVICE: Explanation = {
  severity: "info",
  cause: "Under OpenCode's shared service, hooks get the service's environment and not your terminal's.",
  remedy: 'Put the variables that they need in "env" in the settings.',
};

function registrationItem(
  runtime: Runtime,
  { file, registration, path, inCode }: Registered,
  profile: OpenCodeProfile,
): Item {
  const found = path && kindAt(runtime, path);
  const isSkipped = found === "file" && !profile.config.loadsPluginFiles;
  const cause = path && (!found ? "is gone" : isSkipped && `is a file, which ${profile.name} skips`);
  return itemOf({ kind: "bridge", name: registration === "repository" ? "converted plugin" : "registration", file }, [
    !!cause && fault(`It names ${path}, which ${cause}.`, "Run claude-bridge install."),
    inCode && IN_CODE,
  ]);
}

/** What is known of the installation itself. */
function installation(runtime: Runtime, { configs, registered }: Survey, profile: OpenCodeProfile): Item[] {
  const isWhole = registered.some(({ registration }) => registration !== "repository");
  return [
    ...configs.flatMap(({ file, fault: broken }) =>
      !broken ? [] : itemOf({ kind: "bridge", name: "OpenCode's config", file, line: broken.line }, [
        fault(broken.cause, broken.remedy),
      ])
    ),
    ...isWhole ? [] : [
      itemOf({ kind: "bridge", name: "registration" }, [registered.length > 0 ? ONLY_CONVERTED : NOT_REGISTERED]),
    ],
    ...registered.map((each) => registrationItem(runtime, each, profile)),
  ];
}

/** Reports what the plugin would load here, and how each item would fare. */
export const doctor: CliCommand = async (context) => {
  const { runtime, terminal, directory, flags, style } = context;
  const installed = await judgedFor(context);
  const profile = installed?.profile ?? OPENCODE_1;
  const survey = surveyOpenCode(runtime, directory, profile);
  const { loaded } = loadAs(runtime, survey, survey.registered);
  const options = optionsOf(survey.registered.map(({ registration }) => registration));
  const hasMemory = survey.registered.length === 0 || options.some(({ memory }) => memory !== false);
  const outdated = installed && tooOld(installed.version);
  const own = [
    ...outdated ? [itemOf({ kind: "bridge", name: "OpenCode" }, [fault(outdated, UPGRADE_REMEDY)])] : [],
    ...installation(runtime, survey, profile),
    ...loaded.setup.settings.statusLine && !loadsTerminalPart(runtime, survey, profile)
      ? [itemOf({ kind: "bridge", name: "terminal part" }, [NO_TERMINAL_PART])]
      : [],
    ...installed ? [] : [itemOf({ kind: "bridge", name: "OpenCode" }, [NO_OPENCODE])],
    ...profile.sharesService && loaded.setup.hooks.length
      ? [itemOf({ kind: "bridge", name: "environment" }, [SERVICE])]
      : [],
  ];
  const memory = hasMemory ? loadMemory(runtime, loaded.setup) : undefined;
  const report = createReport({ runtime, ...loaded, profile, memory }, own, installed?.version);
  terminal.print(
    flags.json
      ? reportJson(report)
      : reportText(report, { home: runtime.home, extent: flags.all ? "all" : "screen", style }),
  );
  return report.items.some(isFaulty) ? 1 : 0;
};
