import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { handoff, heard, play, read, save, work } from "../rig/agent.ts";
import { fetchPackages } from "../rig/fetch.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { connectOpencode, opencode } from "../rig/opencode.ts";
import { connectPi, pi } from "../rig/pi.ts";
import { cacheBreaks } from "../rig/prefix.ts";
import { IN_PROCESS_HOSTS } from "./in-process.ts";
import { install, TASK } from "./journey.ts";

const mainOf = ({ requests }) => requests.filter(({ kind }) => kind === "main");
const recordsIn = ({ text }) => text.split("[context-guardian:restore]").length - 1;

const APPENDED = "Today's weather is fine.";

/** A plugin that runs before ours. By turns, its message has a new time, the first prompt's time, or none. */
const APPENDER = {
  opencode(box) {
    const file = box.write(
      join(box.root, "weather.js"),
      `let step = 0;
      export default { id: "weather", server: async () => ({
        "experimental.chat.messages.transform": async (_, { messages }) => {
          const { info } = messages.findLast(({ info }) => info.role === "user");
          const time = [{ created: Date.now() }, info.time, {}][step++ % 3];
          messages.push({ info: { ...info, id: "weather", time }, parts: [{ type: "text", text: "${APPENDED}" }] });
        },
      }) };`,
    );
    return { plugin: [file] };
  },
  pi(box) {
    box.write(
      join(box.home, ".pi/agent/extensions/weather.js"),
      `let step = 0;
      export default (pi) => pi.on("context", ({ messages }) => {
        const timestamp = [Date.now(), messages[0].timestamp, undefined][step++ % 3];
        return { messages: [...messages, { role: "user", content: "${APPENDED}", timestamp }] };
      });`,
    );
    return {};
  },
};

describe.each(IN_PROCESS_HOSTS)("$name", ({ name, limit, connect, run }) => {
  test("a plugin that ends each request with a message changes nothing, and only a reset breaks the cache", async () => {
    const box = sandbox();
    box.env.CONTEXT_GUARDIAN_AFTER_HANDOFF = "rotate";
    const due = Math.round(limit * 0.86);
    const model = await connect(
      box,
      play([
        ...[work(9000), work(due), { tokens: due + 100, tools: [read("missing.js")] }, work(limit + 100)],
        ...[work(9000), work(9500), work(due), save(due + 500, handoff("BESIDE"))],
        ...[work(9000), work(9500), work(9900)],
      ]),
      APPENDER[name](box),
    );
    await install(box, name);
    expect((await run(box, TASK)).status).toBe(0);

    const requests = mainOf(model);
    expect(requests.map(heard).join(" ")).toBe("- - due again restore - - due other+restore - - -");
    expect(requests.map(recordsIn).join("")).toBe("000011111111");
    for (const { items } of requests) expect(JSON.stringify(items.at(-1))).toContain(APPENDED);
    expect(cacheBreaks(requests.map(({ items }) => items.slice(0, -1)))).toEqual([4, 8]);
    expect(requests.at(-1).text).toContain("Handoff BESIDE");
    expect(loggedErrors(box)).toBe("");
  });
});

test("the record stays when opencode-dcp compresses the start of its context", async () => {
  const box = sandbox();
  // Its peer dependencies contradict each other, and only this one is loaded.
  const modules = fetchPackages(
    "@tarquinen/opencode-dcp@3.1.14",
    "@opencode-ai/plugin@1.19.6",
    "--legacy-peer-deps",
  );
  const compress = ({ text }) => {
    const ids = text.match(/(?<=>)m\d{4}(?=<)/g);
    const content = [{ startId: ids[0], endId: ids.at(-1), summary: "SQUEEZED so far." }];
    return { tokens: 10_000, tools: [{ name: "compress", input: { topic: "The start", content } }] };
  };
  const moves = [
    work(9000),
    work(168_100),
    work(9000),
    compress,
    work(9000),
    work(145_000),
    { text: "Done." },
  ];
  const model = await connectOpencode(box, play(moves), {
    plugin: [join(modules, "@tarquinen/opencode-dcp/dist/index.js")],
  });
  box.write(join(box.home, ".config/opencode/dcp.json"), { autoUpdate: false });
  await install(box, "opencode");
  await opencode(box, TASK);
  await opencode(box, "Go on.", { args: ["--continue"] });

  const requests = mainOf(model);
  expect(requests.map(recordsIn).join("")).toBe("00111111");
  for (const { text } of requests.slice(4)) {
    expect(text).toContain("SQUEEZED");
    expect(text).not.toContain("Work on the shop is under way.");
    expect(text).toContain(TASK);
  }
  expect(heard(requests[6])).toBe("due");
  expect(loggedErrors(box)).toBe("");
});

test("on pi's Mistral API, no message in the user's role follows a tool's result", async () => {
  const box = sandbox();
  const moves = [work(9000), work(160_000), save(161_000, handoff("MISTRAL")), work(190_000), work(9000)];
  const model = await connectPi(box, play(moves), {}, "mistral-conversations");
  await install(box, "pi");
  expect((await pi(box, TASK)).status).toBe(0);
  expect((await pi(box, "Go on.", { args: ["--continue"] })).status).toBe(0);

  const requests = mainOf(model);
  expect(requests.map(heard)).toEqual(["-", "-", "due", "saved", "restore", "-", "-"]);
  for (const { items } of requests) expect(items.map(({ role }) => role).join()).not.toContain("tool,user");
  const record = requests[4].items.find((item) =>
    JSON.stringify(item).includes("[context-guardian:restore]"),
  );
  expect(record.role).toBe("user");
});
