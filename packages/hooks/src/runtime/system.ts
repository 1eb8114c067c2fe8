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
  /** Set by `state/` for a session that it keeps in the spare folder. */
  inSpareFolder?: boolean;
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
  /** Waits until a file and its name are safe from a loss of power. */
  flush?(path: string): Promise<void>;
  /** Whether a folder is there, and no other user can get into it. Absent where there is no way to tell. */
  isOwnFolder?(path: string): boolean;
  /** Absent where there is no way to tell. */
  processes?: {
    self: number;
    /** Differs between machines and containers, whose process ids mean nothing to each other. */
    space(): string;
    isAlive(pid: number): boolean;
    /** When a process started, in any form, on systems that tell. */
    startOf(pid: number): string | undefined;
  };
  /** Notes a failure for `doctor`. Never throws. */
  log(error: unknown): Promise<undefined>;
}
