import { createGuardian } from "@context-guardian/core";
import { TASK } from "../scripted/script.ts";
import { loop } from "./loop.ts";

const guardian = createGuardian({ limit: 180_000 });
await guardian.prompt("migration", TASK);
console.log(await loop(guardian, "migration", TASK));
