import { chmodSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bash, handoff, namedFile, work, write } from "../rig/agent.ts";
import { connectModel } from "../rig/claude.ts";
import { connectCodex, trustHooks } from "../rig/codex.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { cli, until } from "../rig/process.ts";
import { eventsOf, gitIn, run } from "../rig/run.ts";

const QUEUE = "- [ ] Paint the door\n- [ ] Paint the fence\n- [ ] Paint the gate\n- [ ] Paint the shed\n";
const CHECK = 'if test -e drips.txt; then echo "not ok 1 - the path is clean"; seq 20; exit 1; fi';
const ARGS = ["--queue", "TASKS.md", "--commit", "--check", CHECK, "--check-retries", "0"];
const BRANCH = "unfinished/paint-the-fence";

/** From a prompt or a record, since a host may also show the subjects of earlier commits. */
const subjectOf = (text: string) => /(?:^ *|\): )Paint the (\w+)$/m.exec(text)?.[1];

/** The fence drips, until it has been answered. An agent that goes on from a record does not paint again. */
function painter({ text, latest }) {
  const subject = subjectOf(text);
  const done = { tokens: 20_000, text: `The ${subject} is painted.\n\nSTATUS: done` };
  if (text.includes("Wipe up"))
    return latest.includes("wiped") ? done : { tokens: 20_000, tools: [bash("rm drips.txt && echo wiped")] };
  if (text.includes(`${subject}.txt`)) return done;
  const drips = subject === "fence" ? " && echo wet > drips.txt && echo wet >> README.md" : "";
  return { tokens: 20_000, tools: [bash(`echo red > ${subject}.txt${drips}`)] };
}

function shop() {
  const box = sandbox();
  const git = gitIn(box);
  const queue = box.write("TASKS.md", QUEUE);
  git("add", ".");
  git("commit", "-m", "Plan");
  const subjects = () => git("log", "--reverse", "--format=%s").split("\n").slice(2);
  const expectNight = () => {
    expect(subjects()).toEqual(["Paint the door", "Paint the gate", "Paint the shed"]);
    expect(git("branch", "--format=%(refname:short)")).toBe(`main\n${BRANCH}`);
    expect(git("diff", "--name-only", `main...${BRANCH}`)).toBe("README.md\ndrips.txt\nfence.txt");
    expect(git("show", "--format=%b", "--name-only", "HEAD~1")).toMatch(
      /^The gate is painted\.\s+TASKS.md\ngate.txt$/,
    );
    expect(git("status", "--porcelain")).toBe("");
  };
  const answer = () =>
    box.write(queue, readFileSync(queue, "utf8").replace("fence\n", "fence\n  Wipe up.\n"));
  const expectMorning = () => {
    expect(subjects().slice(3)).toEqual(["Paint the fence"]);
    expect(git("show", "--format=", "--name-only")).toBe("README.md\nTASKS.md\nfence.txt");
    expect(git("show", "HEAD:TASKS.md")).not.toContain("[ ]");
    expect(git("status", "--porcelain") + git("branch", "--list", "unfinished/*")).toBe("");
    expect(loggedErrors(box)).toBe("");
  };
  return { box, git, expectNight, answer, expectMorning };
}

test("four items make three commits and a branch; the answer makes the fourth", async () => {
  const { box, git, expectNight, answer, expectMorning } = shop();
  const { requests } = await connectModel(box, painter);
  const night = await run(box, ARGS);
  expect(night.status).toBe(2);
  expectNight();
  const gate = git("rev-parse", "HEAD~1");
  const { stdout } = await cli(box, ["report"]);
  for (const printed of [night.stdout, stdout]) {
    expect(printed).toMatch(
      /not ok 1 - the path is clean\n +Branch +unfinished\/paint-the-fence: 3 files, \+3 -0/,
    );
    expect(printed).toMatch(
      new RegExp(`Commit +${gate.slice(0, 8)}: 2 files, \\+2 -1\n.*\n +gate.txt +\\+1 -0`),
    );
  }

  answer();
  expect((await run(box, ["--queue", "TASKS.md"])).stderr).toContain(`on the branch ${BRANCH}. Use --commit`);
  expect((await run(box, ARGS)).status).toBe(0);
  expect(requests.at(-1).text).toContain("Your earlier changes for this task are back");
  expectMorning();

  const [latest, earlier] = JSON.parse((await cli(box, ["report", "--list", "--json"])).stdout);
  expect(latest.tasks).toMatchObject([{ commit: { id: git("rev-parse", "HEAD") }, branch: null }]);
  expect(JSON.parse((await cli(box, ["report", earlier.id, "--json"])).stdout)).toMatchObject({
    tasks: [{}, { commit: null, branch: { name: BRANCH } }, { commit: { id: gate } }, {}],
    summary: { done: 3, left: 1 },
  });
});

test("the same comes of it when run is killed in a check, in a commit and while a branch is made", async () => {
  const { box, expectNight, answer, expectMorning } = shop();
  const { requests } = await connectModel(box, painter);
  const trap = (name) => join(box.root, name);
  // Each trap holds its caller up once, until the run has been killed.
  const wait = (name) =>
    `if test -e ${trap(name)}; then touch ${trap("held")}; while test -e ${trap(name)}; do sleep 0.1; done; fi`;
  const hooks = {
    "pre-commit": wait("commit"),
    "reference-transaction": `if grep -q unfinished/ && test $1 = committed; then ${wait("branch")}; fi`,
  };
  for (const [name, script] of Object.entries(hooks))
    chmodSync(box.write(`.git/hooks/${name}`, `#!/bin/sh\n${script}\n`), 0o755);
  const args = [...ARGS, "--check", `if test -e drips.txt; then ${wait("check")}; fi; ${CHECK}`];

  for (const name of ["commit", "check", "branch"]) {
    box.write(trap(name), "");
    const doomed = run(box, args);
    await until(`the ${name}`, () => existsSync(trap("held")));
    doomed.child.kill("SIGKILL");
    await doomed;
    for (const file of [name, "held"]) rmSync(trap(file));
  }
  expect((await run(box, args)).status).toBe(2);
  expectNight();
  expect(requests.filter(({ text }) => subjectOf(text) === "door")).toHaveLength(2);
  answer();
  expect((await run(box, args)).status).toBe(0);
  expectMorning();
});

test("on Codex, once its hooks are trusted, with an item that takes three contexts", async () => {
  const { box, expectNight, answer, expectMorning } = shop();
  const { requests } = await connectCodex(box, (request) => {
    const coats = Number(request.text.match(/(?<=: # Handoff COAT-)\d/g)?.at(-1) ?? 0);
    if (subjectOf(request.text) !== "gate" || coats === 2) return painter(request);
    if (request.latest.includes("Handoff saved")) return { tokens: 217_000, text: "Handed off." };
    if (!request.text.includes('"cmd":"echo working"')) return work(20_000);
    const file = namedFile(request.latest);
    return file ? { tokens: 216_000, tools: [write(file, handoff(`COAT-${coats + 1}`))] } : work(215_000);
  });
  const onCodex = (...more) =>
    cli(box, ["run", "--host", "codex", ...ARGS, ...more, "--", "--sandbox", "workspace-write"]);
  expect((await onCodex()).stderr).toContain("install --host codex");
  await cli(box, ["install", "--host", "codex", "--yes"]);
  expect((await onCodex()).stderr).toMatch(/untrusted.*\/hooks/);
  expect((await onCodex("--max-cost", "5")).stderr).toContain("Codex reports no cost");
  expect(requests).toEqual([]);

  await trustHooks(box);
  const { status, stdout } = await onCodex("--json");
  expect(eventsOf(stdout, "report")[0].tasks).toMatchObject(
    [1, 1, 3, 1].map((contexts) => ({ contexts, cost: null, hosts: [{ host: "codex" }] })),
  );
  expect(status).toBe(2);
  expect(requests[0].text).toContain("STATUS: done");
  expectNight();
  answer();
  expect((await onCodex()).stdout).toMatch(/Used +Codex: 1 context, no cost reported/);
  expectMorning();
});
