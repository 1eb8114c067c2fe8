import { join } from "node:path";
import { expect, test } from "vitest";
import { sandbox } from "./rig/fixture.ts";
import { ROOT, start } from "./rig/process.ts";

// Plain Node loads the build, where the other tests load the source.
test("the built adapter takes a prompt and a handoff that name a path", async () => {
  const script = `
    import { createGuardian } from "@context-guardian/hooks/ai-sdk";
    const { prepareStep, tools } = createGuardian({ window: 200000 }).conversation("a");
    await prepareStep({ messages: [{ role: "user", content: "Fix src/components/CartTotal.tsx" }], steps: [] });
    console.log(await tools.save_handoff.execute({ handoff: "The total in src/components/CartTotal.tsx is fixed. Next, test it." }));`;
  const args = ["--input-type=module", "--eval", script];
  const { stdout, stderr } = await start(sandbox(), process.execPath, args, { cwd: join(ROOT, "examples") });
  expect(stderr).toBe("");
  expect(stdout).toContain("Handoff saved.");
});
