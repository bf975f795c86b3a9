import assert from "node:assert/strict";
import { causes, setupOf } from "../setup/world.ts";

const withPermissions = (user, project, trusted = true) =>
  setupOf({ "~/.claude/settings.json": { permissions: user }, ".claude/settings.json": { permissions: project } }, {
    trusted,
  });

Deno.test("a block on reads or writes holds from any file, trusted or not, and no other file undoes it", async () => {
  for (const name of ["blockReadsOutsideWorkingDirectories", "blockWritesOutsideWorkingDirectories"]) {
    for (const trusted of [true, false]) {
      const holds = async (user, project) =>
        (await withPermissions({ [name]: user }, { [name]: project }, trusted)).permissions[name];
      assert.deepEqual([await holds(true, false), await holds(false, true), await holds(false, false)], [
        true,
        true,
        undefined,
      ]);
    }
  }
});

Deno.test("denyInsteadOfPrompting is the user's to set, and a project that sets it is told so", async () => {
  const on = { denyInsteadOfPrompting: true };
  assert.ok((await withPermissions(on, { denyInsteadOfPrompting: false })).permissions.denyInsteadOfPrompting);
  const fromProject = await withPermissions({}, on);
  assert.equal(fromProject.permissions.denyInsteadOfPrompting, undefined);
  assert.match(causes(fromProject), /does not take denyInsteadOfPrompting from a project/);
});

Deno.test("a mode that never prompts is recorded, unless it is untrusted, overridden or disabled", async () => {
  const modes = async (...files) => {
    const { defaultMode, unpromptedMode } = (await withPermissions(...files)).permissions;
    return [defaultMode, unpromptedMode];
  };
  const bypass = { defaultMode: "bypassPermissions" };
  assert.deepEqual(await modes(bypass, {}), [undefined, "bypassPermissions"]);
  assert.deepEqual(await modes({ defaultMode: "plan" }, { defaultMode: "auto" }), [undefined, "auto"]);
  assert.deepEqual(await modes({}, bypass, false), [undefined, undefined]);
  assert.deepEqual(await modes(bypass, { defaultMode: "default" }, false), ["default", undefined]);
  assert.deepEqual(await modes({ disableBypassPermissionsMode: "disable" }, bypass), [undefined, undefined]);
});
