export interface FileStat {
  /** A symbolic link is not followed: it is `other`. */
  kind: "file" | "other";
  size: number;
  modifiedAt: number;
}

/**
 * The port to the machine that we run on. Node implements it, and so does Claude Code's mod API, which has no
 * Node. The code that a tool step runs uses nothing else, so the command hooks and the mod share it.
 */
export interface System {
  env: Record<string, string | undefined>;
  home: string;
  /** Whether a write costs enough to be worth skipping when it would change nothing that is said. */
  skipsSmallWrites?: boolean;
  /** Undefined if there is nothing there. */
  stat(path: string): Promise<FileStat | undefined>;
  /** The path with every link resolved. Undefined if there is nothing there. */
  realPath(path: string): Promise<string | undefined>;
  /** The text without its BOM. Undefined if there is nothing there. */
  read(path: string): Promise<string | undefined>;
  /** The names in a folder, or none. */
  list(path: string): Promise<string[]>;
  /** Writes a new file for its owner alone, with its folders. False if it exists. */
  create(path: string, text: string): Promise<boolean>;
  rename(from: string, to: string): Promise<void>;
  remove(path: string): Promise<void>;
  sleep(milliseconds: number): Promise<void>;
  /** Absent where there is no way to tell. */
  processes?: {
    self: number;
    isAlive(pid: number): boolean;
    /** When a process started, in any form, on systems that tell. */
    startOf(pid: number): string | undefined;
  };
  /** Notes a failure for `doctor`. Never throws. */
  log(error: unknown): Promise<undefined>;
}
