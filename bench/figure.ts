/** One line of the benchmark's report. */
export interface Figure {
  name: string;
  measured: string;
  baseline: string;
  /** Absent for a figure that is only reported. */
  target?: string;
  met?: boolean;
}

export function mean(samples: number[]): number {
  return samples.reduce((sum, sample) => sum + sample, 0) / samples.length;
}

export function median(samples: number[]): number {
  return samples.toSorted((one, other) => one - other)[Math.floor(samples.length / 2)] as number;
}

/** A time as a multiple of its baseline's, which must be at most `most`. */
export function ratio(
  name: string,
  milliseconds: number,
  baseline: [what: string, milliseconds: number],
  most?: number,
): Figure {
  const times = milliseconds / baseline[1];
  return {
    name,
    measured: `${times.toFixed(2)}x (${milliseconds.toFixed(1)} ms)`,
    baseline: `${baseline[0]}, ${baseline[1].toFixed(1)} ms`,
    ...(most && { target: `at most ${most}x`, met: times <= most }),
  };
}
