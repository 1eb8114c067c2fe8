import { join } from "node:path";
import { expect, test } from "vitest";
import { handoff, play, save } from "../rig/agent.ts";
import { connectModel } from "../rig/claude.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { CLI } from "../rig/process.ts";
import { optionsFor } from "../rig/set-ups.ts";
import { HAS_TMUX, openClaude } from "../rig/terminal.ts";

const say = (tokens) => ({ tokens, text: "Done." });

test.runIf(HAS_TMUX).each(["the mod", "command hooks alone"])(
  "with %s, the host shows the line at each colour, beside the user's own",
  async (setUp) => {
    const box = sandbox();
    const own = Buffer.from("echo my own line").toString("base64url");
    const command = `node "${CLI}" statusline --beside-base64url ${own}`;
    box.write(join(box.home, ".claude/settings.json"), { statusLine: { type: "command", command } });
    const moves = [
      say(60_000),
      say(110_000),
      say(144_000),
      save(146_000, handoff("ONE")),
      say(147_000),
      say(160_000),
    ];
    await connectModel(box, play(moves));
    // A command hook cannot see this flag: only the statusline's payload tells it of a limit of 167,000.
    const options = { model: "claude-opus-5-6", args: ["--autocompact", "200000"] };
    const terminal = await openClaude(box, optionsFor(box, setUp, options));
    await terminal.waitFor(/my own line\n +Opus 5\.6 │ shop │ ░+ unknown/);

    for (const [colour, text] of [
      ["32", "████░░░░░░ 35%"],
      ["33", "███████░░░ 65%"],
      ["38;5;208", "█████████░ 86% handoff due"],
      ["38;5;208", "█████████░ 88% saved ✓"],
      ["31", "██████████ 95% 💀 saved ✓"],
    ]) {
      await terminal.submit("Go on.");
      await terminal.waitFor(text);
      // tmux restates the background wherever a style was reset.
      const bottom = terminal.screen({ colour: true }).replaceAll("\x1b[49m", "").slice(-400);
      expect(bottom).toContain(`\x1b[${colour}m${text}`);
    }
    await terminal.submit("/compact");
    await terminal.waitFor("░░░░░░░░░░ unknown");
    expect(loggedErrors(box)).toBe("");
  },
);
