import type { Finding } from "./finding.ts";
import type { HostProgram } from "./host-version.ts";

/** One change, worked out but not yet made, so that it can be shown first. */
export interface Step {
  says: string;
  run(): Promise<void>;
}

/** What `install`, `uninstall` and `doctor` need to know about a host. `installers.ts` lists them. */
export interface Installer {
  /** As in `--host`. */
  name: string;
  program: HostProgram;
  /** The plugin's stable folder. `install` fills it before the host's steps; `uninstall` removes it after them. */
  pluginDir(): string;
  /** A step that only the user may take, without which nothing is guarded. */
  leftToUser?: string;
  /** Whether the host's transcript tells a compaction that the user asked for from an automatic one. */
  marksManualCompactions?: boolean;
  /** This folder's transcripts, latest first, among which `doctor` looks for sessions that no hook has seen. */
  transcriptsSinceInstall?(): { since: number; files: Array<{ path: string; at: number }> } | undefined;
  /** The environment of the hooks, for a host that adds variables from files of its own. */
  hookEnvironment?(): Promise<NodeJS.ProcessEnv>;
  /** For a host that skips hooks without a word: throws unless it would run ours, if started with these arguments. */
  requireHooks?(args: string[]): Promise<void>;
  /** These two only read. They throw if anything is in the way, so that nothing is left half done. */
  planInstall(): Promise<Step[]>;
  planUninstall(): Promise<Step[]>;
  /** The checks that are particular to the host. `cli` is what the user types to run us. */
  diagnose(cli: string): Promise<Finding[]>;
}
