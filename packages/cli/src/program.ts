import { Command } from "commander";
import manifest from "../package.json" with { type: "json" };
import { budget } from "./commands/budget.ts";
import { checkpoint } from "./commands/checkpoint.ts";
import { doctor } from "./commands/doctor.ts";
import { exportCommand } from "./commands/export.ts";
import { forget } from "./commands/forget.ts";
import { handoff } from "./commands/handoff.ts";
import { history } from "./commands/history.ts";
import { hook } from "./commands/hook.ts";
import { importCommand } from "./commands/import.ts";
import { install } from "./commands/install.ts";
import { mute, unmute } from "./commands/mute.ts";
import { pin } from "./commands/pin.ts";
import { recall } from "./commands/recall.ts";
import { report } from "./commands/report.ts";
import { resume } from "./commands/resume.ts";
import { run } from "./commands/run.ts";
import { sessions } from "./commands/sessions.ts";
import { status } from "./commands/status.ts";
import { statusline } from "./commands/statusline.ts";
import { uninstall } from "./commands/uninstall.ts";

const COMMANDS = [
  install,
  uninstall,
  doctor,
  sessions,
  status,
  history,
  checkpoint,
  pin,
  forget,
  recall,
  handoff,
  resume,
  exportCommand,
  importCommand,
  run,
  report,
  budget,
  mute,
  unmute,
  statusline,
  hook,
];

export function program(): Command {
  const root = new Command("context-guardian")
    .description(
      "Reminds a coding agent to save a handoff before its context is compacted, and restores it afterwards.",
    )
    .version(manifest.version)
    .addHelpText("after", "\nEach command has examples: context-guardian help COMMAND");
  for (const command of COMMANDS) root.addCommand(command());
  return root;
}
