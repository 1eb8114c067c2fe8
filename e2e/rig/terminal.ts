import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CLAUDE, type ClaudeOptions, claudeArgs } from "./claude.ts";
import { until } from "./process.ts";
import type { Sandbox } from "./sandbox.ts";

export const HAS_TMUX: boolean = spawnSync("tmux", ["-V"]).status === 0;

/** A host's interactive mode, in a tmux server of its own. */
export interface Terminal {
  /** Types a line and presses Enter. */
  submit(line: string): Promise<void>;
  press(key: string): void;
  /** Waits for a dialog that shows this text, and takes its selected choice. */
  confirm(text: string): Promise<void>;
  screen(options?: { colour?: boolean }): string;
  waitFor(text: string | RegExp): Promise<void>;
}

export async function openClaude(box: Sandbox, options: ClaudeOptions = {}): Promise<Terminal> {
  box.write(join(box.home, ".claude.json"), {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: ["dummy"] },
    projects: { [box.project]: { hasTrustDialogAccepted: true } },
  });
  const terminal = openTerminal(box, [CLAUDE, ...claudeArgs(options)], options.env);
  await terminal.waitFor("❯");
  return terminal;
}

export function openTerminal(box: Sandbox, command: string[], variables = {}): Terminal {
  const env = { ...box.env, ...variables, TERM: "xterm-256color" };
  const tmux = (...args: string[]) =>
    execFileSync("tmux", ["-u", "-S", join(box.root, "tmux"), ...args], { env, encoding: "utf8" });

  tmux("new-session", "-d", "-x", "150", "-y", "50", "-c", box.project, "env", ...command);
  const pid = Number(tmux("display-message", "-p", "#{pane_pid}"));
  box.defer(() => spawnSync("kill", ["-KILL", String(pid)]));

  const terminal: Terminal = {
    async submit(line) {
      tmux("send-keys", "-l", line);
      await until("the typed line", () => terminal.screen().includes(line.slice(-20)));
      // An Enter that follows the text at once is taken as part of a paste.
      await sleep(400);
      terminal.press("Enter");
    },
    press: (key) => void tmux("send-keys", key),
    async confirm(text) {
      await terminal.waitFor(text);
      // Claude Code drops a key that is pressed just as a dialog appears.
      for (let presses = 0; terminal.screen().includes(text); presses++) {
        if (presses === 30) throw new Error(`Enter did not close this dialog:\n${terminal.screen()}`);
        terminal.press("Enter");
        await sleep(1000);
      }
    },
    screen: ({ colour } = {}) => tmux("capture-pane", "-p", ...(colour ? ["-e"] : [])),
    async waitFor(text) {
      const shows = (screen: string) =>
        typeof text === "string" ? screen.includes(text) : text.test(screen);
      await until(`${text}`, () => shows(terminal.screen())).catch((error: Error) => {
        throw new Error(`${error.message} on this screen:\n${terminal.screen()}`);
      });
    },
  };
  return terminal;
}
