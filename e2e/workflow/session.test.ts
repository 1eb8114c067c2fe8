import { readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { bash, handoff, namedFile, play, read, save, work } from "../rig/agent.ts";
import { claude, connectModel } from "../rig/claude.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { CLI, cli } from "../rig/process.ts";
import { optionsFor, SET_UPS } from "../rig/set-ups.ts";

const YAML = `pipeline:
  phases:
    - { id: 1, name: Pack, status: IN_PROGRESS }
    - { id: 2, name: Drive, status: PENDING }
resumption:
  next_step: Tape the boxes.
`;
const ALLOWED = { args: ["--allowedTools", "Bash", "Edit"] };
const edit = (file_path: string, old_string: string, new_string: string, tokens = 20_000) => ({
  tokens,
  tools: [{ name: "Edit", input: { file_path, old_string, new_string } }],
});
const LAUNCH = {
  tokens: 20_000,
  tools: [{ name: "Agent", input: { description: "Pack", prompt: "Pack.", run_in_background: false } }],
};

function climb(file: string) {
  return play([
    { tokens: 100_000, tools: [read(file)] },
    work(145_000),
    edit(file, "Tape the boxes.", "Load the van.", 146_000),
    save(147_000, handoff("MOVE")),
    work(170_000),
  ]);
}

test("the position is restored after a compaction, and by default nothing is written to the file", async () => {
  const box = sandbox();
  const file = box.write("ORCHESTRATION.yaml", YAML);
  const { requests } = await connectModel(box, climb(file));
  await claude(box, "Move house.", ALLOWED);
  expect(requests.at(-1).latest).toContain("Phase: 1 of 2 (Pack), in progress\n  Next action: Load the van.");
  expect(readFileSync(file, "utf8")).toBe(YAML.replace("Tape the boxes.", "Load the van."));
});

test.each(SET_UPS.slice(0, 2))(
  "with %s, workflow.update records checkpoints between the model's edits",
  async (setUp) => {
    const box = sandbox();
    const file = box.write("ORCHESTRATION.yaml", YAML);
    box.write(join(box.home, ".config/context-guardian/config.json"), { workflow: { update: true } });
    const { requests } = await connectModel(box, climb(file));
    await claude(box, "Move house.", optionsFor(box, setUp, ALLOWED));

    const { resumption } = parse(readFileSync(file, "utf8"));
    expect(resumption.next_step).toBe("Load the van.");
    expect(resumption.context_guardian).toMatchObject({
      current_phase: 1,
      handoff: namedFile(requests[2].latest),
    });
    expect(resumption.context_guardian.context_fill_at_update).toBeGreaterThan(0.85);
    expect(loggedErrors(box)).toBe("");
  },
);

test("in a session, resume takes the workflow that it touched, and checkpoint --workflow knows its fill", async () => {
  const box = sandbox();
  box.write("a/ORCHESTRATION.yaml", YAML.replace("Tape the boxes.", "Not this one."));
  const file = box.write("b/ORCHESTRATION.yaml", YAML);
  const guardian = `"${process.execPath}" "${CLI}"`;
  const commands = bash(
    `sleep 1; ${guardian} checkpoint --workflow b/ORCHESTRATION.yaml; ${guardian} resume .`,
  );
  const moves = [read(file), commands].map((tool) => ({ tokens: 83_500, tools: [tool] }));
  const { requests } = await connectModel(box, play(moves));
  await claude(box, "Move house.");
  expect(requests[2].latest).toContain("File: b/ORCHESTRATION.yaml");
  expect(parse(readFileSync(file, "utf8")).resumption.context_guardian.context_fill_at_update).toBe(0.5);
});

test("a prompt that resume printed is not kept as the user's words, but what they add to it is", async () => {
  const box = sandbox();
  box.write(
    "ORCHESTRATION.yaml",
    YAML.replace("Tape the boxes.", '"[context-guardian] End of the record. Tape it."'),
  );
  await connectModel(box, play([]));
  await claude(box, `${(await cli(box, ["resume"])).stdout} Mind the piano.`);
  const { stdout } = await cli(box, ["checkpoint"]);
  expect(stdout).toMatch(/^user \(\w+\): Mind the piano.$/m);
  expect(stdout).not.toContain("Tape it");
});

/** The steps after which the agent heard that `resumption` is stale. */
async function notedAfter(
  yaml: string,
  isOld: boolean,
  moves: (file: string) => object[],
): Promise<number[]> {
  const box = sandbox();
  const file = box.write("ORCHESTRATION.yaml", yaml);
  if (isOld) utimesSync(file, new Date(Date.now() - 60_000), new Date(Date.now() - 60_000));
  const main = play([{ tokens: 20_000, tools: [read(file)] }, ...moves(file)]);
  const { requests } = await connectModel(box, (request) =>
    request.kind === "main" ? main(request) : { text: "Packed." },
  );
  await claude(box, "Move house.", ALLOWED);
  expect(loggedErrors(box)).toBe("");
  expect(readFileSync(file, "utf8")).toContain("COMPLETE");
  const mains = requests.filter(({ kind }) => kind === "main");
  return mains.flatMap(({ latest }, i) => (latest.includes("is older than the work") ? i - 1 : []));
}

// The pause lets the transcript catch up.
const pause = { tokens: 20_000, tools: [bash("sleep 0.5")] };
const pack = { tokens: 20_000, tools: [bash("echo books > box.txt")] };
const finish = (file: string) => edit(file, "IN_PROGRESS", "COMPLETE");

test("a flat resumption that an agent's work has overtaken gets one note, at the next launch", async () => {
  expect(await notedAfter(YAML, true, (file) => [pause, LAUNCH, pause, LAUNCH, finish(file)])).toEqual([4]);
});

test("a nested one is dated by updated_at, and gets its note at an edit, which goes through", async () => {
  const nested = YAML.replace(
    "  next_step:",
    '  recovery_state:\n    updated_at: "2020-01-01T10:00:00Z"\n    next_step:',
  );
  expect(await notedAfter(nested, false, (file) => [pack, finish(file)])).toEqual([2]);
});

test("one that was written after the work gets none", async () => {
  const moves = (file: string) => [
    finish(file),
    pack,
    { tokens: 20_000, tools: [bash("sed -i.bak s/Tape/Load/ ORCHESTRATION.yaml; rm *.bak")] },
    LAUNCH,
  ];
  expect(await notedAfter(YAML, true, moves)).toEqual([]);
});
