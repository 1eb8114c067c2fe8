import { type Standing, standingIn, standingPlanMode, standingSkill } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import { rowsBackwards } from "../../pipeline/transcript/lines.ts";
import type { AgentContext } from "../../state/context.ts";
import { transcriptOf } from "./measure.ts";
import { commandIn, OUR_PREFIX } from "./prompts.ts";
import { type Row, textsOf } from "./rows/shapes.ts";

// After its own summary, Claude Code sends again the skills that were loaded, the CLAUDE.md files of subfolders and
// the rules of plan mode. After ours it does not, so they are gathered from the context that ends.

const REACH = 256 * 1024 * 1024;
const PLAN_MODE = standingPlanMode().name;
const PLAN_FILE = "the plan file";

/** Latest first. */
export async function findStanding(context: AgentContext): Promise<Standing[]> {
  const found: Standing[] = [];
  /** The text that a skill or command expanded to, by its row's parent, which has the name. */
  const expansions = new Map<unknown, string>();
  let planMode: Row["attachment"];
  for (const row of rowsBackwards(transcriptOf(context), REACH) as Iterable<Row | undefined>) {
    if (row?.subtype === "compact_boundary") break;
    if (!row || row.copyOf) continue;
    const [text, expansion] = [textsOf(row.message?.content).join("\n"), expansions.get(row.uuid)];
    const skill = expansion && (row.toolUseResult?.commandName ?? commandIn(text)?.name.slice(1));
    if (expansion && typeof skill === "string" && !skill.startsWith(OUR_PREFIX))
      found.push(standingSkill(skill, expansion));
    if (row.turnCompanion) expansions.set(row.parentUuid, expansion ? `${text}\n${expansion}` : text);
    else if (row.attachment) {
      if (/^plan_mode(?:_exit)?$/.test(`${row.attachment.type}`)) planMode ??= row.attachment;
      found.push(...fromAttachment(row.attachment));
    }
  }
  const loaded = found.filter(({ name }) => name !== PLAN_MODE && name !== PLAN_FILE);
  return planMode?.type === "plan_mode"
    ? [...(await planOf(context, planMode.planFilePath)), ...loaded]
    : loaded;
}

function fromAttachment({ type, skills, content }: Record<string, unknown>): Standing[] {
  switch (type) {
    case "hook_additional_context":
      return textsOf(content).flatMap((note) => standingIn(note) ?? []);
    case "invoked_skills":
      return z
        .array(z.object({ name: z.string(), content: z.string() }))
        .parse(skills)
        .flatMap(({ name, content }) => (name.startsWith(OUR_PREFIX) ? [] : standingSkill(name, content)));
    case "nested_memory": {
      const file = z.object({ path: z.string(), content: z.string() }).parse(content);
      return [{ name: `the instructions in ${file.path}`, text: file.content }];
    }
    default:
      return [];
  }
}

/** The host gives the full rules again one request later. */
async function planOf({ system }: AgentContext, path: unknown): Promise<Standing[]> {
  if (typeof path !== "string") return [standingPlanMode()];
  const text = await system.read(path);
  return [
    standingPlanMode(`You may write the plan to ${path}`),
    ...(text ? [{ name: PLAN_FILE, text }] : []),
  ];
}
