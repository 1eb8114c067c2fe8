import { readFileSync } from "node:fs";

// Linux tells of other processes in /proc. macOS and the BSDs tell only through `ps`, which is too slow to run at
// every step. Windows has neither.

const DEADLINE = 3000;
/** Counted from the first field after the program's name. */
const STAT_FIELDS = { parent: 1, start: 19 };

function readProc(pid: number, file: string): string | undefined {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return undefined;
  }
}

function statField(pid: number, field: keyof typeof STAT_FIELDS): string | undefined {
  const stat = readProc(pid, "stat");
  return stat?.slice(stat.lastIndexOf(") ") + 2).split(" ")[STAT_FIELDS[field]];
}

async function askPs(pid: number, column: "ppid" | "args"): Promise<string> {
  const { resultOfProgram } = await import("./programs.ts");
  const args = ["-ww", "-o", `${column}=`, "-p", `${pid}`];
  return (await resultOfProgram("/bin/ps", args, { timeout: DEADLINE })).stdout.trim();
}

/** When a process started, in a form that serves only to compare. Linux alone says so cheaply. */
export function startOf(pid: number): string | undefined {
  return statField(pid, "start");
}

export async function parentOf(pid: number): Promise<number | undefined> {
  return Number(statField(pid, "parent") ?? (await askPs(pid, "ppid"))) || undefined;
}

/** Empty if it cannot be known. From `ps`, an argument that holds spaces comes as several. */
export async function argumentsOf(pid: number): Promise<string[]> {
  const words = readProc(pid, "cmdline")?.split("\0") ?? (await askPs(pid, "args")).split(" ");
  return words.filter(Boolean);
}
