import { formatCount, type Marks, marksOf } from "@context-guardian/core/internal";
import {
  type AgentContext,
  fillOf,
  findProject,
  HOSTS,
  hostNamed,
  type System,
  sessionsOf,
  unstoredContext,
  userConfigFile,
} from "@context-guardian/hooks/internal";
import { SOURCES } from "../../commands/status.ts";
import { attempt, type Finding, fail, ok, warn } from "../finding.ts";

/** This project's config, held against the limit of the session that is most like its next one. */
export async function checkPolicy(system: System, host: string): Promise<Finding[]> {
  const context = await unstoredContext(system, hostNamed(HOSTS, host), process.cwd(), "");
  const limit = await attempt("Limit", "Mend the state folder.", async () => {
    const project = await findProject(system, process.cwd());
    const sessions = (await sessionsOf(system)).filter((each) => each.host === host && each.model);
    const latest = sessions.find((each) => each.project === project) ?? sessions[0];
    return checkLimit({ ...context, session: latest ?? context.session });
  });
  return [...checkConfig(context), ...checkCompaction(context), ...limit];
}

function checkConfig({ system, policy, mistakes }: AgentContext): Finding[] {
  const found = mistakes.map((mistake) => fail("Config", mistake, "Correct it. Until then it is ignored."));
  if (!policy.enabled) {
    const fix = `Take "enabled" out of ${userConfigFile(system)}, and unset CONTEXT_GUARDIAN_ENABLED, in the host's settings and .env files too.`;
    found.push(fail("Config", "the guardian is switched off", fix));
  }
  return found.length ? found : [ok("Config", "no mistakes")];
}

function checkCompaction({ policy, host }: AgentContext): Finding[] {
  if (policy.compaction !== "instant") return [];
  const { skipsSummary } = host.abilities;
  if (!skipsSummary)
    return [
      warn(
        "Compaction",
        '"instant" has no effect on this host, which writes its summary as before',
        "Nothing needs doing: the record is put back all the same.",
      ),
    ];
  const when =
    skipsSummary === "beforeLimit" ? "; it comes just before the limit, and /compact still summarises" : "";
  return [ok("Compaction", `instant once a handoff is saved${when}`)];
}

async function checkLimit(context: AgentContext): Promise<Finding[]> {
  const { session, policy } = context;
  const { limit, model } = await fillOf(context);
  const source =
    model || limit.source === "config" ? SOURCES[limit.source] : "assumed until a session has run";
  const says = `${formatCount(limit.tokens)} tokens${model ? ` for ${model}` : ""}, ${source}`;
  const isGuess = model && limit.source === "assumed";
  // A configured limit does not move the point at which the host compacts.
  const known = session.limits[model ?? ""];
  const reach = Math.min(limit.tokens, known?.source === "host" ? known.tokens : Infinity);
  return [
    isGuess ? warn("Limit", says, 'If that is wrong, set "limit" in the config.') : ok("Limit", says),
    ...checkThresholds(marksOf(policy, limit.tokens), reach),
  ];
}

function checkThresholds(marks: Marks, limit: number): Finding[] {
  const levels = Object.entries(marks);
  const at = ([level, tokens]: [string, number]) => `${level} at ${formatCount(tokens)}`;
  const found = levels.flatMap((level, i) => {
    const never = `${at(level)} tokens can never fire`;
    if (level[1] >= limit) {
      const fix = `Lower "thresholds.${level[0]}" (a percent suits every model), or "limit" if you have set it.`;
      return fail("Thresholds", `${never}: the context ends at ${formatCount(limit)}`, fix);
    }
    const earlier = levels.slice(i + 1).find(([, tokens]) => tokens <= level[1]);
    return earlier
      ? warn("Thresholds", `${never}: ${at(earlier)} comes first`, "Set all three, rising.")
      : [];
  });
  return found.length ? found : [ok("Thresholds", `${levels.map(at).join(", ")} tokens`)];
}
