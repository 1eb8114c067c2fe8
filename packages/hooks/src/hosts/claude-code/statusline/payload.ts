import * as z from "zod/mini";
import { maybeText } from "../../../pipeline/transcript/fields.ts";
import { countsOf, usageSchema } from "../usage.ts";

/** What Claude Code's statusline payload tells. A line can be drawn without any one part of it. */
export interface StatuslinePayload {
  session?: string;
  transcript: string;
  /** Where the host was started. */
  folder?: string;
  model?: string;
  modelName?: string;
  version?: string;
  window?: number;
  /** The count of the last request. After a compaction it is the old one, or absent. */
  used?: number;
  /** `used` as a rounded percent of the compaction window. */
  percent?: number;
  /** The session's cost so far, in US dollars. */
  cost?: number;
}

const maybe = <T extends z.ZodMiniType>(schema: T) => z.catch(z.optional(schema), undefined);
const count = maybe(z.number());

const schema = z.object({
  session_id: maybeText,
  transcript_path: maybeText,
  cwd: maybeText,
  version: maybeText,
  model: maybe(z.object({ id: maybeText, display_name: maybeText })),
  cost: maybe(z.object({ total_cost_usd: count })),
  workspace: maybe(z.object({ project_dir: maybeText, current_dir: maybeText })),
  context_window: maybe(
    z.object({
      context_window_size: count,
      used_percentage: count,
      // `total_input_tokens` is not used: older versions add up the whole session there.
      current_usage: maybe(usageSchema),
    }),
  ),
});

export function parseStatuslinePayload(value: unknown): StatuslinePayload {
  const { data } = schema.safeParse(value);
  if (!data) throw new Error("stdin does not hold a statusline payload");
  const { model, workspace, context_window: context } = data;
  const positive = (figure = 0) => (figure > 0 ? figure : undefined);
  return {
    session: data.session_id,
    transcript: data.transcript_path ?? "",
    folder: workspace?.project_dir || workspace?.current_dir || data.cwd,
    model: model?.id,
    modelName: model?.display_name || model?.id,
    version: data.version,
    window: positive(context?.context_window_size),
    used: positive(countsOf(context?.current_usage).used),
    percent: context?.used_percentage,
    cost: positive(data.cost?.total_cost_usd),
  };
}
