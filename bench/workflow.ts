import { CLI } from "../e2e/rig/process.ts";
import { createSandbox } from "../e2e/rig/sandbox.ts";
import { type Figure, ratio } from "./figure.ts";
import { emptyNode, type Run, race, runNode } from "./processes.ts";

const ROUNDS = 15;

/** A half-finished workflow of at least `size` characters, about as dense as those that models write. */
function generate(size: number): string {
  const phase = (n: number, status: string) => `    # Phase ${n} moves one more group of tables.
    - id: ${n}
      name: "Move table group ${n}"
      status: ${status}
      agents:
${["copier", "checker", "reporter"]
  .map(
    (role) => `        - id: ${role}-${n}
          status: ${status}
          task: "Act as the ${role} for table group ${n}, and write down all that the next phase needs"
          artifact: "work/phase-${n}/${role}/report.md"
`,
  )
  .join("")}`;
  const count = Math.ceil(size / phase(1, "PENDING").length);
  const phases = Array.from({ length: count }, (_, i) =>
    phase(i + 1, i < count / 2 ? "COMPLETE" : "PENDING"),
  );
  return `workflow:
  name: Move the tables
  status: ACTIVE
pipeline:
  phases:
${phases.join("")}resumption:
  next_step: Copy the next group.
  files_to_read: [README.md]
`;
}

/** `checkpoint --workflow` and `resume`, as whole processes. */
export async function workflow(): Promise<Figure[]> {
  const box = createSandbox();
  try {
    return ["checkpoint --workflow", "resume"].flatMap((command) => {
      const runOn = (size: number): Run => {
        const text = generate(size);
        const before = () => box.write(`${size}/ORCHESTRATION.yaml`, text);
        const run = { args: [CLI, ...command.split(" "), before()], before };
        if (!/Recorded under|Copy the next group/.test(runNode(box, run)))
          throw new Error(`${command} did no work`);
        return run;
      };
      const times = race(box, { empty: emptyNode(box), small: runOn(50_000), large: runOn(500_000) }, ROUNDS);
      return [
        ratio(`${command}, 50 KB`, times.small, ["an empty Node script", times.empty]),
        ratio(`${command}, 500 KB`, times.large, ["50 KB", times.small], 10),
      ];
    });
  } finally {
    await box.dispose();
  }
}
