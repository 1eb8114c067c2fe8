import { expect, test } from "vitest";
import { createStreamReader } from "./stream.ts";

const failing = (message: string) => createStreamReader()({ type: "turn.failed", error: { message } });

// The sentences are those of Codex 0.177.
test.each([
  ["exceeded retry limit, last status: 429 Too Many Requests", "temporary"],
  ["We’re currently experiencing high demand, which may cause temporary errors.", "temporary"],
  ["unexpected status 503 Service Unavailable: Not now", "temporary"],
  ["unexpected status 401 Unauthorized: Not now", "other"],
  ["Codex ran out of room in the model's context window. Start a new thread.", "full"],
])("%j is a failure of the kind %s", (message, failure) => {
  expect(failing(message)).toMatchObject([{ result: { failure } }]);
});

test.each([
  ["at Jan 6th, 2027 12:17 AM", new Date(2027, 0, 6, 0, 18).getTime()],
  ["at 1:57 PM", new Date().setHours(13, 58, 0, 0)],
  ["later", undefined],
])("a usage limit that says to try again %s", (when, limitedUntil) => {
  expect(failing(`You’ve hit your usage limit. Try again ${when}.`)).toMatchObject([
    { result: { failure: "usageLimit", limitedUntil } },
  ]);
});
