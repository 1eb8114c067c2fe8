/** The outcome of one of `doctor`'s checks. Only a failure changes the exit status. */
export type Finding =
  | { check: string; verdict: "ok"; says: string }
  | { check: string; verdict: "warn" | "fail"; says: string; fix: string };

export const ok = (check: string, says: string): Finding => ({ check, verdict: "ok", says });

export function warn(check: string, says: string, fix: string): Finding {
  return { check, verdict: "warn", says, fix };
}

export function fail(check: string, says: string, fix: string): Finding {
  return { check, verdict: "fail", says, fix };
}

/** A check that throws has failed, and the others still run. */
export async function attempt(
  check: string,
  fix: string,
  run: () => Finding | Finding[] | Promise<Finding | Finding[]>,
): Promise<Finding[]> {
  try {
    return [await run()].flat();
  } catch (error) {
    return [fail(check, (error as Error).message, fix)];
  }
}
