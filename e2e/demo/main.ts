import { play } from "../rig/agent.ts";
import { claude, connectModel } from "../rig/claude.ts";
import { cli } from "../rig/process.ts";
import { createSandbox } from "../rig/sandbox.ts";
import { COUPONS_LOG, STORY, TASK } from "./story.ts";
import { describe } from "./timeline.ts";

console.log(`This is the real Claude Code with the plugin, in a throw-away home. The model is scripted and runs on
loopback, so no account is needed. Lines after │ are taken from the requests that the model received.

The task: ${TASK}
`);

const box = createSandbox();
try {
  box.write("coupons.log", COUPONS_LOG);
  const model = await connectModel(box, play(STORY));
  const { status, stderr } = await claude(box, TASK);
  if (status !== 0) throw new Error(`Claude Code failed: ${stderr}`);

  const { limit } = JSON.parse((await cli(box, ["status", "--json"])).stdout) as { limit: number };
  console.log(` fill    of the ${limit.toLocaleString("en")} tokens at which Claude Code compacts`);
  for (const request of model.requests) console.log(describe(request, limit, box.home));
} finally {
  await box.dispose();
}
