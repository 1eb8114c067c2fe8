import { readdirSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { join } from "../../runtime/path.ts";
import { sessionFile, updateSession } from "../../state/session.ts";
import { boundary, lines, response, use } from "./fixtures/rows.ts";
import { HANDOFF, machine } from "./fixtures/session.ts";

test("the user sees one line at each change of state, and none between", async () => {
  const session = machine().session();
  const shown = [];
  for (const used of [20_000, 130_000, 131_000, 145_000, 146_000, 160_000]) {
    const call = use();
    session.append(response(used, [call]));
    shown.push((await session.hook("PostToolBatch", { tool_calls: [call] }))?.systemMessage);
  }
  expect(shown).toEqual([
    undefined,
    "[context-guardian] Context at 77% of 167,000 tokens: nearing the limit.",
    undefined,
    "[context-guardian] Context at 86% of 167,000 tokens: handoff due.",
    undefined,
    "[context-guardian] Context at 95% of 167,000 tokens: handoff due, very little room left.",
  ]);
});

test("parallel PostToolUse hooks give one reminder between them", async () => {
  const session = machine().session();
  for (const used of [145_000, 146_000]) {
    const uses = Array.from({ length: 8 }, () => use());
    session.append(response(used, uses));
    const said = await Promise.all(uses.map((each) => session.said("PostToolUse", each)));
    expect(said.filter(Boolean)).toHaveLength(1);
  }
});

test("a subagent under a full parent hears nothing, and does not use up its reminder", async () => {
  const place = machine();
  const session = place.session();
  session.append(response(150_000));
  const call = use();
  place.write(
    join(place.home, "transcripts", session.id, "subagents/agent-a1.jsonl"),
    lines(response(9000, [call], {}, { isSidechain: true })),
  );
  expect(await session.hook("PostToolBatch", { agent_id: "a1", tool_calls: [call] })).toBeUndefined();
  expect(await session.hook("SubagentStop", { agent_id: "a1", agent_type: "Explore" })).toBeUndefined();
  expect(await session.step(150_000)).toContain("A handoff is due");
});

test.each(["Notification", "PostCompact", "SomethingNew", "constructor"])(
  "%s gets no answer",
  async (event) => {
    const session = machine().session();
    await session.step(150_000);
    expect(await session.hook(event)).toBeUndefined();
  },
);

test("a session resumed after its handoff is neither reminded nor restored", async () => {
  const session = machine().session();
  await session.save(await session.step(145_000), 146_000);
  await session.end();
  expect([await session.start("resume"), await session.type("Go on."), await session.step(147_000)]).toEqual([
    "",
    "",
    "",
  ]);
});

test("the last context's handoff does not answer this crossing, and is restored as what it is", async () => {
  const session = machine().session();
  await session.save(await session.step(145_000), 146_000);
  await session.compact("manual");
  await session.step(20_000);
  await session.step(145_000);
  expect(await session.step(146_000)).toContain("still due");
  expect(await session.compact("manual")).toMatch(
    new RegExp(`1 more context of work followed.*${HANDOFF}`, "s"),
  );
});

test("a handoff written just before the compaction, or emptied after its save, is restored", async () => {
  const place = machine();
  const session = place.session();
  await session.step(145_000);
  place.write(join(session.dir, "handoff-1.md"), HANDOFF);
  await session.hook("PreCompact", { trigger: "manual" });
  place.write(join(session.dir, "handoff-1.md"), "");
  expect(await session.start("compact")).toContain(HANDOFF);
});

test("a reminder that was ignored, and outlives the compaction, still names this context's file", async () => {
  const session = machine().session();
  const reminder = await session.step(168_000);
  await session.compact();
  await session.save(reminder, 20_000);
  expect(await session.compact("manual")).toContain(HANDOFF);
});

test("a compaction that no SessionStart reported is restored at the next step, once", async () => {
  const session = machine().session();
  await session.save(await session.step(145_000), 146_000);
  session.append({ ...boundary(), timestamp: new Date().toISOString() });
  expect(await session.status()).toMatchObject({ used: null, percent: null });
  expect(await session.step(20_000)).toContain(HANDOFF);
  expect(await session.step(21_000)).toBe("");
});

test("a mistyped argument to the resume skill loads nothing", async () => {
  const typed = { command_name: "context-guardian:resume", command_args: "docs/HANDOF.md" };
  expect(await machine().session().said("UserPromptExpansion", typed)).toContain("Nothing was loaded");
});

test("a muted session is silent, and its neighbour is not", async () => {
  const place = machine();
  const [muted, other] = [place.session(), place.session()];
  await muted.start();
  await updateSession(muted.system, await sessionFile(muted.system, muted.id).read(), { muted: true });
  expect(await muted.step(150_000)).toBe("");
  expect(await other.step(150_000)).toContain("A handoff is due");
});

test("the emergency message mentions claude-mem only where it is installed", async () => {
  const place = machine();
  expect(await place.session().step(160_000)).not.toContain("claude-mem");
  place.write(join(place.home, ".claude/plugins/cache/thedotmack/claude-mem/x"), "");
  expect(await place.session().step(160_000)).toContain("claude-mem has already stored its observations");
});

describe("approval", () => {
  const decisions = async (session, tool_name, file_path, extra = {}) => {
    const call = { tool_name, tool_input: { file_path }, ...extra };
    const [before, request] = [
      await session.hook("PreToolUse", call),
      await session.hook("PermissionRequest", call),
    ];
    return [before?.hookSpecificOutput?.permissionDecision, request?.hookSpecificOutput.decision.behavior];
  };

  test("covers this context's handoff", async () => {
    const session = machine().session();
    for (const [tool, name] of [
      ["Write", "handoff-1.md"],
      ["Edit", "handoff-1.md"],
    ]) {
      expect(await decisions(session, tool, join(session.dir, name))).toEqual(["allow", "allow"]);
    }
  });

  test("covers nothing else", async () => {
    const place = machine();
    const [session, other] = [place.session(), place.session()];
    const own = join(session.dir, "handoff-1.md");
    const shared = place.write("NEXT.md", "");
    place.write(".context-guardian.json", { handoff: { path: "NEXT.md" } });
    await session.step(150_000);
    const refused = [
      await decisions(other, "Write", own),
      await decisions(session, "Write", own, { agent_id: "a1" }),
      await decisions(session, "Write", shared),
      await decisions(session, "Write", join(session.dir, "handoff-2.md")),
      await decisions(session, "Write", `${session.dir}/link/../handoff-1.md`),
      await decisions(session, "Read", join(session.dir, "checkpoint.json")),
      await decisions(session, "mcp__files__write", own),
    ];
    symlinkSync(shared, own);
    refused.push(await decisions(session, "Write", own));
    expect(refused.flat().filter(Boolean)).toEqual([]);
  });
});

describe("a shared handoff.path", () => {
  const configured = () => {
    const place = machine();
    place.write(".context-guardian.json", { handoff: { path: "NEXT.md" } });
    return place;
  };

  test("does not count when another session wrote it", async () => {
    const place = configured();
    const [one, other] = [place.session(), place.session()];
    const [reminder] = [await one.step(145_000), await other.step(145_000)];
    expect(await one.save(reminder, 146_000)).toContain("Handoff saved");
    expect(await other.step(146_000)).toContain("still due");
    expect(await other.compact("manual")).not.toContain(HANDOFF);
  });

  test("does not count when it is only touched", async () => {
    const place = configured();
    const path = place.write("NEXT.md", HANDOFF);
    const session = place.session();
    await session.step(145_000);
    utimesSync(path, new Date(), new Date(Date.now() + 5000));
    expect(await session.step(146_000)).toContain("still due");
  });

  test("is named again after an empty write, and our own file counts beside it", async () => {
    const place = configured();
    const session = place.session();
    expect(await session.save(await session.step(145_000), 146_000, "")).toMatch(/is empty.*NEXT\.md/);
    place.write(join(session.dir, "handoff-1.md"), HANDOFF);
    expect(await session.step(147_000)).toContain("Handoff saved");
  });
});

describe("a repository that is not to be trusted", () => {
  test("cannot lead the handoff, or the config, outside it by a link", async () => {
    const place = machine();
    symlinkSync(join(place.root, "home"), join(place.project, "docs"), "dir");
    place.write(".context-guardian.json", { handoff: { path: "docs/notes.md" } });
    const session = place.session();
    expect(await session.step(145_000)).toContain(session.dir);

    const linked = machine();
    symlinkSync(
      linked.write("../elsewhere.json", { thresholds: { windDown: 5 } }),
      join(linked.project, ".context-guardian.json"),
    );
    expect(await linked.session().step(20_000)).toBe("");
  });

  test("cannot have a file outside it restored as a workflow", async () => {
    const place = machine();
    const file_path = join(place.project, "continue-prompt.md");
    symlinkSync(place.write("../private.md", "## Next step\n\nThe private text."), file_path);
    const session = place.session();
    await session.step(20_000, [use("Read", { file_path })]);
    expect(await session.compact("manual")).not.toContain("private text");
  });

  test("ids from a payload stay inside the state folder, which only its owner can read", async () => {
    const place = machine();
    const session = place.session({ id: "../../../escape" });
    await session.step(145_000);
    await session.hook("PostToolBatch", { agent_id: "../../../../escape", tool_calls: [] });
    expect(readdirSync(join(place.state, "sessions"))).toEqual([expect.stringMatching(/^id-[\w-]+$/)]);
    expect(readdirSync(place.root, { recursive: true }).filter((name) => name.includes("escape"))).toEqual(
      [],
    );
    if (process.platform === "win32") return;
    const everything = ["", ...readdirSync(place.state, { recursive: true })];
    expect(everything.filter((name) => statSync(join(place.state, name)).mode & 0o077)).toEqual([]);
  });
});
