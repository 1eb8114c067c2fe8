// For the CLI, which is bundled from these sources. Nothing here is published or promised.
export { continuationOf } from "./commands/continuation.ts";
export {
  findByIdPrefix,
  findContext,
  findSession,
  hostNamed,
  loadSessionContext,
  type SessionChoice,
  transcriptOpener,
} from "./commands/find-context.ts";
export { type ForgetResult, forgetEntry, forgetText } from "./commands/forget.ts";
export { type History, hasSteps, historyOf, sessionsOfTask } from "./commands/history/history.ts";
export type { PastContext, Step } from "./commands/history/replay.ts";
export type { RoomShare } from "./commands/history/room.ts";
export type { ContextEnding } from "./commands/history/timeline.ts";
export { exportTask, importTask } from "./commands/move.ts";
export { listPins, listProjectPins, pin, pinForProject, whoRanPin } from "./commands/pin.ts";
export { answerRecall } from "./commands/recall.ts";
export { listResumable, pickDefault, type Resumable } from "./commands/resume.ts";
export { entriesOfSessions, projectEntries } from "./commands/search/project.ts";
export { fillOf, type StatusReport, statusOf } from "./commands/status.ts";
export { stampOfTasks } from "./commands/tasks/changes.ts";
export { type Extent, type Overview, overviewOf, type TaskRow } from "./commands/tasks/overview.ts";
export type { TaskState } from "./commands/tasks/state.ts";
export { isOn } from "./hosts/claude-code/compaction-rules.ts";
export { settingsFiles } from "./hosts/claude-code/settings.ts";
export { STATUSLINE_OPTIONS } from "./hosts/claude-code/statusline/options.ts";
export {
  bandOf,
  type Canvas,
  cellsIn,
  cut,
  padCells,
  paint,
  type Style,
  wantsColour,
} from "./hosts/claude-code/statusline/paint.ts";
export { codexHome } from "./hosts/codex/settings.ts";
export { geminiHome, geminiSettingsFiles } from "./hosts/gemini/settings.ts";
export { HOSTS } from "./hosts/index.ts";
export { piHome } from "./hosts/pi/past.ts";
export { takeOver } from "./pipeline/carry-over.ts";
export {
  addToJournal,
  currentFigures,
  maskInTask,
  readJournal,
  trackWorkflow,
  updateJournal,
} from "./pipeline/journal.ts";
export { shortId } from "./pipeline/offer.ts";
export { currentRecord, workRecord } from "./pipeline/record.ts";
export { recordAfterCompaction, recordFor } from "./pipeline/restore.ts";
export { checkForNewHandoff, sendEvent } from "./pipeline/send-event.ts";
export { parseRow } from "./pipeline/transcript/lines.ts";
export { positionIn } from "./pipeline/workflow/position.ts";
export { saveResumption, sessionFacts } from "./pipeline/workflow/resumption.ts";
export { loadPolicy } from "./runtime/config.ts";
export { LEAST_NODE } from "./runtime/least-node.ts";
export { retryWhileBusy } from "./runtime/node/busy.ts";
export { runCached } from "./runtime/node/code-cache.ts";
export { git } from "./runtime/node/git.ts";
export { homeOf } from "./runtime/node/home.ts";
export { startProgram, startProgramSync } from "./runtime/node/programs.ts";
export { losslessText, rewriteFile } from "./runtime/node/rewrite.ts";
export { nearestExisting, refusalToCreate, writingTo } from "./runtime/node/write-failure.ts";
export { findProject, isInside, reallyInside, userConfigFile } from "./runtime/project.ts";
export { maskSecrets } from "./runtime/secrets/mask.ts";
export type { System } from "./runtime/system.ts";
export { purge, storedPaths } from "./state/clean-up.ts";
export type { AgentContext } from "./state/context.ts";
export { isStatePath, sessionDir, stateDir, statePath } from "./state/folder.ts";
export { ownHandoffPath } from "./state/handoff/paths.ts";
export { PROJECT_FOLDER } from "./state/handoff/project-folder.ts";
export { watchSharedFile } from "./state/handoff/shared-file.ts";
export type { Headless, HeadlessSession, HostCall, HostMessage, TurnResult } from "./state/headless.ts";
export { expectedCost } from "./state/learned-costs.ts";
export { sessionsOf, sessionsOfRepository, sessionsStartingWith } from "./state/list.ts";
export { isLive, type ListedSession } from "./state/liveness.ts";
export { errorLogs, nodeSystem } from "./state/node-system.ts";
export { isUnstored, unstoredContext } from "./state/open-context.ts";
export { newRunAlias, type RunTask, type TaskOutcome } from "./state/run-task.ts";
export { readSession, updateSession } from "./state/session.ts";
