import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bash, play, work } from "../rig/agent.ts";
import { claude, connectModel } from "../rig/claude.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { CLI, cli } from "../rig/process.ts";

const skill = (name, args) => ({ name: "Skill", input: { skill: `context-guardian:${name}`, args } });
const lastRecord = ({ requests }) => requests.at(-1).text.split("The context was compacted").at(-1);

test("the user pins and forgets with skills, the agent cannot pin as the user, and resume has the pin", async () => {
  const box = sandbox();
  const turn = async (prompt, moves = [], args = ["--continue"]) => {
    const model = await connectModel(box, play(moves));
    await claude(box, prompt, { args });
    return model;
  };
  const pinning = [skill("pin", "Skip the linter"), bash(`node "${CLI}" pin "Skip the tests"`)];
  await turn("Add a discount.", [{ tokens: 20_000, tools: pinning }], []);
  await turn("The door code is open-sesame.");
  const pinned = await turn("/context-guardian:pin Prices are in cents; $(never) in `euros`");
  expect(pinned.requests.at(-1).latest).toContain("Pinned as n");

  const [, id] = /\((p\w{7})\): The door code/.exec((await cli(box, ["checkpoint"])).stdout);
  expect((await turn(`/context-guardian:forget ${id}`)).requests.at(-1).latest).toContain(
    "Forgot the prompt",
  );

  const record = lastRecord(await turn("Go on.", [work(150_000), work(168_000)]));
  expect(record).toMatch(
    /pinned by the user \(\w+\): Prices are in cents; \$\(never\) in `euros`\n.*Add a discount/s,
  );
  expect(record.match(/(?<=not by the user .*: ).*/g).sort()).toEqual(["Skip the linter", "Skip the tests"]);
  expect(record).not.toContain("sesame");
  const stored = readdirSync(box.state, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1"));
  expect(stored.join().includes("sesame")).toBe(false);

  const { stdout } = await cli(box, ["resume"]);
  expect(stdout).toContain("Prices are in cents");
  expect(loggedErrors(box)).toBe("");
});
