// The list of what the user has forgotten, which must not be read in again.

import type { Forgotten, Removal } from "@context-guardian/core/internal";
import { fingerprintSchema, mergeFingerprints } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import type { System } from "../runtime/system.ts";
import { jsonFile } from "./files.ts";
import { inFolder, statePath } from "./folder.ts";

/** It outlives the sessions, since the host's transcripts do, and we may read those again. */
export function forgottenPath(system: System): string {
  return statePath(inFolder(system, "usual"), "forgotten.json");
}

function forgottenFile(system: System) {
  const schema = () =>
    z.object({ version: z.literal(1), withdrawn: z.array(z.string()), erased: z.array(fingerprintSchema()) });
  const path = forgottenPath(system);
  return { path, ...jsonFile(system, path, schema) };
}

export async function readForgotten(system: System): Promise<Forgotten> {
  return (await forgottenFile(system).read()) ?? { withdrawn: [], erased: [] };
}

export async function noteForgotten(system: System, removal: Pick<Removal, "addTo">): Promise<void> {
  const file = forgottenFile(system);
  await file.change((known) => ({
    version: 1 as const,
    ...removal.addTo(known ?? { withdrawn: [], erased: [] }),
  }));
  await system.flush?.(file.path);
}

/** Earlier releases noted what was forgotten only in the session, which is about to be removed. */
export async function keepForgotten(system: System, { withdrawn, erased }: Forgotten): Promise<void> {
  if (!withdrawn.length && !erased.length) return;
  await noteForgotten(system, {
    addTo: (known) => ({
      withdrawn: [...new Set([...known.withdrawn, ...withdrawn])],
      erased: mergeFingerprints(known.erased, erased),
    }),
  });
}
