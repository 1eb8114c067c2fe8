import { Command } from "commander";
import { recall } from "../commands/recall.ts";
import { launch } from "../launch.ts";

// An agent waits for each search, so this command starts without the rest of the CLI.
launch(new Command("context-guardian").addCommand(recall()));
