import { digestOf, Journal, type JournalEntry, type Mask } from "@context-guardian/core/internal";
import { findRepository } from "../runtime/project.ts";
import type { System } from "../runtime/system.ts";
import { storeInFolder } from "./files.ts";
import { inFolder, statePath } from "./folder.ts";
import { readForgotten } from "./forgotten.ts";
import type { Session } from "./session.ts";

// The pins that hold for a whole repository are a journal that holds nothing else, so that they are masked,
// flushed and forgotten like any others. The clean-up never removes them.

export type Project = Pick<Session, "project" | "repository">;

function pinsFolder(system: System): string {
  return statePath(inFolder(system, "usual"), "pins");
}

function journalNamed(system: System, key: string, mask: Mask): Journal {
  return new Journal({
    store: storeInFolder(system, pinsFolder(system)),
    key,
    mask,
    forgottenElsewhere: () => readForgotten(system),
  });
}

export async function projectJournal(
  system: System,
  { project, repository }: Project,
  mask: Mask,
): Promise<Journal> {
  return journalNamed(system, digestOf(repository ?? (await findRepository(system, project))), mask);
}

export async function projectPins(system: System, place: Project, mask: Mask): Promise<JournalEntry[]> {
  const { entries } = await (await projectJournal(system, place, mask)).read();
  return entries.map((pin) => ({ ...pin, via: "project" }));
}

export async function allProjectJournals(system: System, mask: Mask): Promise<Journal[]> {
  return (await system.list(pinsFolder(system))).map((key) => journalNamed(system, key, mask));
}
