import { generateKeyPairSync } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bash, handoff, play, save, work } from "../rig/agent.ts";
import { claude, connectModel } from "../rig/claude.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { cli } from "../rig/process.ts";
import { lastRecord } from "./conversation.ts";

test("no secret comes back in a record, a search or a file of ours", async () => {
  const box = sandbox();
  const [password, apiKey, vendorsToken] = [
    "Plum-4417-kite",
    "a1B2c3D4".repeat(4),
    `vcp_${"e5F6g7H8".repeat(7)}`,
  ];
  const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({
    type: "pkcs8",
    format: "pem",
  });
  box.write("deploy/key.pem", key);
  box.write(".env", `API_KEY=${apiKey}\n`);
  const commands = [
    "grep --color=always API_KEY .env",
    "cat -n deploy/key.pem",
    "grep -rn . deploy",
    "git diff --no-index --color /dev/null deploy/key.pem",
    `echo staging ${vendorsToken}`,
  ];
  const said = `Staging login shop / ${password}`;
  const { requests } = await connectModel(
    box,
    play([
      { tokens: 20_000, text: said, tools: commands.map(bash) },
      work(145_000),
      save(146_000, `${handoff("SECRET")}\n${said}\n`),
      work(168_000),
    ]),
  );
  await claude(box, `Deploy. The staging password is ${password}`);

  const printed = async (...args) => (await cli(box, args)).stdout;
  const shown = [lastRecord(requests), await printed("recall", "staging"), await printed("resume")];
  for (const text of shown) expect(text).toContain("Staging login shop / [masked]");
  expect(await printed("recall", "API_KEY")).toContain("API_KEY=[masked]");
  // The file that the agent wrote is left as it is.
  const files = readdirSync(box.state, { recursive: true }).filter((name) =>
    /(?:\.jsonl?|saved\.md)$/.test(name),
  );
  expect(files).toContainEqual(expect.stringMatching(/saved\.md$/));
  const all = [...shown, ...files.map((name) => readFileSync(join(box.state, name), "utf8"))].join("\n");
  const secrets = [password, apiKey, vendorsToken, ...key.split("\n").slice(1, -2)];
  expect(secrets.filter((secret) => all.includes(secret))).toEqual([]);
  expect(loggedErrors(box)).toBe("");
});
