import { digestOf, type Limit } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import type { System } from "../../runtime/system.ts";
import { type JsonFile, jsonFile } from "../../state/files.ts";
import { statePath } from "../../state/folder.ts";
import { predictLimit, type Setup, WINDOWS } from "./compaction-rules.ts";

// Where the host compacted by itself is kept as the limit of later sessions with the same set-up.

/** A compaction below this many tokens had some other cause, such as too many images. */
const LEAST_LEARNED = 40_000;
/** A compaction below this share of the limit shows that the limit was too high. */
const EARLY = 0.97;

const schema = () => z.object({ version: z.literal(1), tokens: z.number() });

export interface LearnedLimit {
  tokens: number | undefined;
  /** Takes note of an automatic compaction at `tokens`, while `limit` was in force. */
  learn(tokens: number, limit: Limit): Promise<void>;
}

export async function openLearnedLimit(
  system: System,
  setup: Setup,
  predicted: Limit,
): Promise<LearnedLimit> {
  const fileFor = (...key: unknown[]): JsonFile<{ version: 1; tokens: number }> =>
    jsonFile(system, statePath(system, "limits", `${digestOf(JSON.stringify(key))}.json`), schema);
  // The host's rules change between its versions.
  const ofVersion = (window: number) =>
    fileFor(setup.model, setup.version, window, predictLimit({ ...setup, window }).tokens);
  // An unknown model's window does not, though 0.1 stored it by version too, under the window that the host assumed.
  const isAssumed = predicted.source === "assumed";
  const file = isAssumed ? fileFor(setup.model, predicted.tokens) : ofVersion(setup.window);
  const earlier = isAssumed ? [WINDOWS.large, WINDOWS.standard].map(ofVersion) : [];
  const stored = (await Promise.all([file, ...earlier].map((each) => each.read()))).find(Boolean);

  return {
    tokens: stored?.tokens,
    async learn(tokens, limit) {
      // A compaction comes at or past the true limit. So it can lower a limit, but never raise one.
      const isLower = tokens < limit.tokens * EARLY || limit.source === "revised";
      const learned = Math.round(isLower ? Math.min(tokens, limit.tokens) : limit.tokens);
      const isNews = isAssumed || stored || learned !== predicted.tokens;
      if (tokens >= LEAST_LEARNED && isNews) await file.change(() => ({ version: 1, tokens: learned }));
    },
  };
}
