import { Command } from "commander";
import { checkpoint } from "../commands/checkpoint.ts";
import { resume } from "../commands/resume.ts";
import { launch } from "../launch.ts";

// Agents and the mod call these two in the middle of their work, so they skip the rest of the CLI.
launch(new Command("context-guardian").addCommand(checkpoint()).addCommand(resume()));
