import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { bash, handoff, namedFile, read, write } from "../rig/agent.ts";
import { connectModel } from "../rig/claude.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { CLI, cli, until } from "../rig/process.ts";
import { HAS_TMUX, openClaude } from "../rig/terminal.ts";

// Each line that the agent may change ends in a comment with the name that a position gives it.
const GATE = "id: review, max_iterations: 3, iteration_scores: [], status: PENDING } # review";

const SEQUENTIAL = `workflow: { name: Move house, patterns: [SEQUENTIAL] }
pipeline:
  phases:
    - { id: 1, agent: packer, status: PENDING } # packer
    - { id: 2, agent: driver, status: PENDING } # driver
    - { id: 3, agent: unpacker, status: PENDING } # unpacker
quality_gates:
  - { after_phase: 2, ${GATE}
`;

const CROSS_POLLINATED = `workflow: { name: Write a song, patterns: [CROSS_POLLINATED] }
pipelines:
  words:
    phases:
      - { id: 1, agent: drafter, status: PENDING } # drafter
      - { id: 2, agent: rhymer, status: PENDING } # rhymer
  music:
    phases:
      - { id: 1, agent: hummer, status: PENDING } # hummer
      - { id: 2, agent: arranger, status: PENDING } # arranger
barriers:
  - { id: swap, depends_on: [words.phase.1, music.phase.1], status: PENDING } # swap
  - { id: join, depends_on: [words.phase.2, music.phase.2], status: PENDING } # join
quality_gates:
  - { barrier: swap, ${GATE}
`;

const FAN_OUT = `workflow: { name: Print a menu, patterns: [FAN_OUT] }
pipeline:
  phases:
    - { id: 1, agent: writer, status: PENDING } # writer
    - { id: 2, execution_mode: FAN_OUT, agents: [
        { id: french, status: PENDING } # french
        ,{ id: german, status: PENDING } # german
        ], status: PENDING } # phase 2
    - { id: 3, agent: printer, status: PENDING } # printer
quality_gates:
  - { after_phase: 1, ${GATE}
`;

/** The one piece of work that a position calls for, and the edit that records it. */
function nextIn(position: string): { unit: string; from: string; to: string } | undefined {
  const field = (pattern: RegExp) => pattern.exec(position)?.[1];
  if (position.includes("the workflow is finished")) return undefined;
  if (field(/^Gate: (\w+)/m)) {
    const scores = field(/^Gate: .*scores (.*)/m) ?? "";
    const to = scores ? `[${scores}, 0.96], status: PASS` : "[0.81], status: PENDING";
    return { unit: "review", from: `[${scores}], status: PENDING } # review`, to: `${to} } # review` };
  }
  const unit =
    field(/Complete barrier (\w+)/) ??
    field(/^Agents next: (\w+)/m) ??
    field(/(?:Start|Continue) (phase \d)/);
  return { unit, from: `PENDING } # ${unit}`, to: `COMPLETE } # ${unit}` };
}

/** A record indents the position that it quotes. */
const unindented = ({ text }) => text.replaceAll("\n  ", "\n");

/** Goes by the latest position in its request alone. Its first context fills up after `room` pieces of work. */
function orchestrator(file: string, room: number) {
  const look = bash(`"${process.execPath}" "${CLI}" resume flow`);
  // Only the counts that it reports depend on this.
  let hasFilled = false;
  return (request) => {
    const [text, latest] = [unindented(request), request.latest];
    const isFull = !hasFilled && text.split(">> log.txt").length > room;
    hasFilled ||= latest.includes("Handoff saved");
    const step = (...tools) => ({ tokens: isFull ? 145_000 : 100_000, tools });
    if (latest.includes("Handoff saved")) return { tokens: 147_000, text: "Out of room." };
    if (namedFile(latest)) return step(write(namedFile(latest), handoff("FLOW")));
    if (!text.includes(JSON.stringify(read(file).input))) return step(read(file));
    const [worked, looked] = [text.lastIndexOf(">> log.txt"), text.lastIndexOf("\nWorkflow: ")];
    if (worked >= looked) return step(look);
    const next = nextIn(text.slice(looked));
    if (!next) return { tokens: 100_000, text: "All finished." };
    const edit = { name: "Edit", input: { file_path: file, old_string: next.from, new_string: next.to } };
    return step(edit, bash(`echo ${next.unit} >> log.txt`));
  };
}

test.runIf(HAS_TMUX).each([
  [
    "sequential",
    SEQUENTIAL,
    3,
    "",
    /Gate: review, pending, iteration 1 of 3, scores 0.81/,
    "packer driver review review unpacker",
  ],
  [
    "cross-pollinated",
    CROSS_POLLINATED,
    6,
    "flow",
    /Branches done: words\nBranches remaining: music\nBarrier waiting: join/,
    "drafter hummer review review swap rhymer arranger join",
  ],
  [
    "fan-out",
    FAN_OUT,
    4,
    "flow/ORCHESTRATION.yaml",
    /Branches done: french\nBranches remaining: german/,
    "writer review review french german phase 2 printer",
  ],
])("a %s workflow outlasts its context and a /clear", async (_, yaml, room, target, resumedAt, order) => {
  const box = sandbox();
  const file = box.write("flow/ORCHESTRATION.yaml", yaml);
  const { requests } = await connectModel(box, orchestrator(file, room));
  const terminal = await openClaude(box, { args: ["--allowedTools", "Bash", "Edit"] });

  await terminal.submit("Run the workflow in flow.");
  await terminal.waitFor("Out of room.");
  expect(requests.at(-2).latest).toContain(`Bring the workflow file "${file}" up to date`);
  const before = requests.length;
  await terminal.submit("/clear");
  await terminal.waitFor("Earlier work in this project");
  await terminal.submit(`/context-guardian:resume ${target}`);
  await until("the end", () => requests.at(-1).reply?.text === "All finished.");

  const holdsTheCalls = ({ text }) => text.includes(JSON.stringify(read(file).input));
  expect(requests.slice(before - 1, before + 1).map(holdsTheCalls)).toEqual([true, false]);
  expect(unindented(requests[before]).split("\nWorkflow: ")[1].slice(0, 1000)).toMatch(resumedAt);
  expect(readFileSync(join(box.project, "log.txt"), "utf8").trim().replaceAll("\n", " ")).toBe(order);
  expect(parse(readFileSync(file, "utf8")).quality_gates[0].iteration_scores).toEqual([0.81, 0.96]);
  expect(JSON.parse((await cli(box, ["resume", "--json", file])).stdout).finished).toBe(true);
  expect(loggedErrors(box)).toBe("");
});
