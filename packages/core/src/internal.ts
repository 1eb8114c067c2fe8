// For this repository's other packages only. Nothing here is promised to stay from one release to the next.
export {
  type Cost,
  costFrom,
  judgePlan,
  probablyOverflows,
  roomBeforeHandoff,
  type Verdict,
} from "./budget.ts";
export { type Dispatched, dispatch, openSnapshot } from "./dispatch.ts";
export { digestOf, hashOf, sha256Of } from "./hash.ts";
export type { Activity, Call, Sender, Todo } from "./journal/activity.ts";
export type { Conversation } from "./journal/additions.ts";
export { type Contents, GAPS } from "./journal/contents.ts";
export { fingerprintSchema, mergeFingerprints } from "./journal/fingerprints.ts";
export { erasureOf, type Forgotten, type Removal, scrubJson, withdrawalOf } from "./journal/forget.ts";
export { holdsWords, type JournalHead, openHead, runningAgents } from "./journal/head.ts";
export { Journal } from "./journal/journal.ts";
export { cutInMiddle } from "./journal/limits.ts";
export { formatLines, type JournalEntry, type Line as JournalLine } from "./journal/line.ts";
export { maskKnownValues } from "./journal/masking.ts";
export { entriesIn, type RewoundEdit, replay } from "./journal/replay.ts";
export { openTodos } from "./journal/summary.ts";
export {
  importedLines,
  MAX_TASK_FILE,
  parseTaskFile,
  type TaskFile,
  taskFileOf,
} from "./journal/task-file.ts";
export { type WorkflowKind, workflowKind } from "./journal/workflow-kind.ts";
export { toolText } from "./library/events.ts";
export { createHostGuardian, type HostGuardian } from "./library/guardian.ts";
export { type HistoryMessage, keepHistory } from "./library/history.ts";
export { bestLimit, type Limit, stepsLeft } from "./limit.ts";
export { type Consequences, consequencesOf } from "./machine/consequences.ts";
export type { GuardianEvent, HandoffFile, Reading, ResetCause } from "./machine/events.ts";
export { findFlaw, handoffInReply, MAX_HANDOFF, reportOf, withdrawsDone } from "./machine/handoff-text.ts";
export {
  inheritedSnapshot,
  snapshotAfterContexts,
  snapshotWithHandoff,
  withEarlierHandoff,
  withHandoffRewritten,
} from "./machine/inherit.ts";
export { allowanceOf, couldMatter, isUneventful } from "./machine/quiet.ts";
export { recordSize } from "./machine/record-size.ts";
export { percentOf } from "./machine/rules.ts";
export {
  awaitsRotation,
  contextStartedAt,
  expectsHandoff,
  firstCountIn,
  handoffDueSince,
  handoffFileNumber,
  handoffSavedAt,
  hasBeenPrompted,
  hasUnusedHandoff,
  hasWorked,
  isAfterStart,
  isHandoffRequested,
  lastCountIn,
  lastFillIn,
  limitIn,
  progressSinceSave,
  resetsIn,
  savedDigestOf,
  savedHandoffPath,
  stateAt,
  tokensAfterStep,
  tokensIn,
  tokensNow,
  wasJustResetAfter,
} from "./machine/selectors.ts";
export { INITIAL_SNAPSHOT, isDue, parseSnapshot, type Snapshot, type State } from "./machine/snapshot.ts";
export { step } from "./machine/step.ts";
export {
  type Block,
  type Line,
  type LineRange,
  type MarkdownDocument,
  parseMarkdown,
} from "./markdown/document.ts";
export { findNextStep, nextStepOf, withoutOlderEntries } from "./markdown/next-step.ts";
export { MarkdownLimitError, plainText } from "./markdown/parser.ts";
export { bodyOf, contains, isHeading, type Passage, passagesOf, topicOf } from "./markdown/passages.ts";
export {
  asResumePrompt,
  escapeForPrompt,
  fenced,
  resumedBy,
  WORKFLOW_RECORD,
  withoutOurWords,
} from "./messages/frame.ts";
export {
  endsInNoSummary,
  NO_SUMMARY,
  type Standing,
  standingIn,
  standingNotes,
  standingPlanMode,
  standingSkill,
} from "./messages/instant.ts";
export {
  isOurPrompt,
  kindOfNote,
  MARKER_LENGTH,
  type MessageKind,
  marked,
  type NoteKind,
  REQUEST_KINDS,
} from "./messages/marker.ts";
export { RECALL_OPENING } from "./messages/own-output.ts";
export {
  continuationPrompt,
  fillOf,
  type MessageOptions,
  type Messages,
  mergeMessages,
  messagesFor,
  ourPrompt,
  requestFor,
  STATUS_RULE,
} from "./messages/wording.ts";
export { parseAmount, SEGMENT_NAMES } from "./policy/config.ts";
export { type Amount, DEFAULT_POLICY, type Marks, marksOf, type Policy, tokensOf } from "./policy/policy.ts";
export { type Layer, policyOf, type Resolved, resolvePolicy } from "./policy/resolve.ts";
export {
  CORRECTION_OPENING,
  REPEAT_OPENING,
  RESUME_OPENING,
  restoreOpening,
  SUMMARY_ADVICE,
} from "./record/openings.ts";
export { outlineOfRecord, partsOfRecord } from "./record/outline.ts";
export { isPartOfRecord, joinParts, roomInParts, splitRecord } from "./record/parts.ts";
export { editedFiles } from "./record/paths.ts";
export { pinsAfterClear, pinsNote, type RenderedRecord, renderRecord } from "./record/record.ts";
export { type GitState, isHandoffCurrent, type WorkRecord } from "./record/work.ts";
export { markMatches, parseQuery } from "./search/query.ts";
export {
  describeAuthor,
  describeTask,
  type Quotation,
  quotedText,
  type RecallAnswer,
  remarksOn,
  type SearchedEntry,
} from "./search/quote.ts";
export { impliedWords } from "./search/rank.ts";
export { type RecallOptions, recall } from "./search/recall.ts";
export {
  KINDS,
  type Kind,
  ORDERS,
  PROJECT_RECALL_TOOL,
  parseRecallRequest,
  RECALL_TOOL,
  type RecallRequest,
} from "./search/request.ts";
export { indexedWordsOf, STEM_START, synonymsOf, termsOf } from "./search/terms.ts";
export {
  asShown,
  findCommonSecrets,
  type Mask,
  maskCommonSecrets,
  maskSpans,
  type Span,
} from "./secrets/mask.ts";
export { type Cell, cellOf, type Entry, memoryStore, pageOf, type Store, update } from "./store.ts";
export { CorruptError, parseStored } from "./stored.ts";
export { formatAge, formatCount, formatDate, head, oneLine, plural, printable, TAG, tail } from "./text.ts";
export { CHARACTERS_PER_TOKEN, estimateTokens, tokensInText } from "./tokens.ts";
