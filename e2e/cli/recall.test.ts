import { spawn } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { stripVTControlCharacters } from "node:util";
import { expect, test } from "vitest";
import {
  boundary,
  lines,
  prompt,
  response,
  result,
  use,
} from "../../packages/hooks/src/hosts/claude-code/fixtures/rows.ts";
import { sandbox } from "../rig/fixture.ts";
import { CLI, cli, PLUGIN, start } from "../rig/process.ts";
import { NODE } from "../rig/versions.ts";

function transcript(box, fruit) {
  const call = use("Bash", { command: "make stock" }, `The ${fruit} supplier is closed.\x1b[2J`);
  const rows = [
    prompt(`Sell ${fruit}.`),
    response(20_000, [call]),
    result(call),
    boundary(),
    prompt(`Count the ${fruit}.`),
  ];
  return box.write(join(box.root, `${fruit}.jsonl`), lines(rows));
}

async function session(box, fruit, cwd = box.project) {
  const payload = {
    hook_event_name: "SessionStart",
    session_id: fruit,
    transcript_path: transcript(box, fruit),
    cwd,
  };
  await cli(box, ["hook"], { stdin: JSON.stringify(payload) });
}

const found = async (box, ...args) =>
  JSON.parse((await cli(box, ["recall", "--json", ...args])).stdout).results;

test("--transcript searches, reads and outlines a session that we never saw, and stores nothing", async () => {
  const box = sandbox();
  const source = ["--transcript", transcript(box, "apples")];
  const [match] = await found(box, ...source, "suppliers");
  expect(match).toMatchObject({
    kind: "command",
    author: "tool",
    context: 1,
    command: "make stock",
    partial: false,
  });

  const around = await found(box, ...source, "--id", match.id, "--around", "1");
  expect(around.map(({ text }) => text)).toEqual([
    "On it.",
    "The apples supplier is closed.",
    "Count the apples.",
  ]);
  expect((await cli(box, ["recall", ...source])).stdout).toMatch(
    /Context 1.*Sell apples.*Context 2.*Count the apples/s,
  );
  expect(await cli(box, ["recall", ...source, "bananas"])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("no match"),
  });
  expect(await cli(box, ["recall", ...source, "--id", "nothing"])).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining("no entry"),
  });
  expect(existsSync(box.state)).toBe(false);
});

test("a terminal gets dates and highlighted words, and no fences", async () => {
  const box = sandbox();
  const terminal = box.write(join(box.root, "terminal.cjs"), "process.stdout.isTTY = true;");
  const args = ["--require", terminal, CLI, "recall", "--transcript", transcript(box, "apples"), "suppliers"];
  const { stdout } = await start(box, NODE, args);
  expect(stdout).toContain("\x1b[1;33msupplier\x1b[0m");
  expect(stripVTControlCharacters(stdout)).toMatch(
    /^\d{4}-\d\d-\d\d \d\d:\d\d {2}tool output {2}c\w+, context 1\n│ \$ make stock\n│ The apples supplier is closed\.\n$/,
  );
});

test("--transcript takes several files, or a folder", async () => {
  const box = sandbox();
  const [apples, pears] = [transcript(box, "apples"), transcript(box, "pears")];
  for (const args of [[apples, "--transcript", pears], [apples, pears], [box.root]]) {
    const matches = await found(box, "--transcript", ...args, "supplier", "--kind", "command");
    expect(matches.map(({ session }) => session).sort()).toEqual(["apples", "pears"]);
  }
  expect(existsSync(box.state)).toBe(false);
});

test("a search covers one session, and --project those of this project alone", async () => {
  const box = sandbox();
  const elsewhere = join(box.root, "other");
  mkdirSync(elsewhere);
  await session(box, "apples");
  await session(box, "pears");
  await session(box, "plums", elsewhere);

  expect((await found(box, "--session", "apples", "supplier")).map(({ text }) => text)).toEqual([
    "The apples supplier is closed.",
  ]);
  expect((await found(box, "--project", "supplier")).map(({ session }) => session).sort()).toEqual([
    "apples",
    "pears",
  ]);
});

test("a forgotten entry is no longer found", async () => {
  const box = sandbox();
  await session(box, "apples");
  const [{ id }] = await found(box, "supplier");
  expect((await cli(box, ["forget", id])).status).toBe(0);
  for (const scope of [[], ["--project"], ["--transcript", join(box.root, "apples.jsonl")]]) {
    expect(await found(box, ...scope, "supplier")).toEqual([]);
  }
});

test("the MCP server refuses a tool that it does not have", async () => {
  const server = spawn(NODE, [join(PLUGIN, "dist/recall-server.cjs"), "codex"], { env: sandbox().env });
  const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const clientInfo = { name: "test", version: "1" };
  send({
    id: 1,
    method: "initialize",
    params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo },
  });
  send({ id: 2, method: "tools/call", params: { name: "forget", arguments: { query: "quota" } } });
  const answers = [];
  for await (const line of createInterface({ input: server.stdout })) {
    if (answers.push(JSON.parse(line)) === 2) server.stdin.end();
  }
  expect(answers.find(({ id }) => id === 2).error).toMatchObject({ code: -32602 });
});
