import { launch } from "../launch.ts";
import { program } from "../program.ts";

launch(program());
