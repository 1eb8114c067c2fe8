import { formatAge, formatCount, oneLine, plural } from "@context-guardian/core/internal";
import { type SessionChoice, type StatusReport, statusOf } from "@context-guardian/hooks/internal";
import type { Command } from "commander";
import { command, openChosenContext, printJson, transcriptOption, withSessionOptions } from "../options.ts";

export const SOURCES: Record<StatusReport["sources"]["limit" | "window"], string> = {
  host: "reported by the host",
  config: "set in the config",
  statusline: "worked out from the statusline",
  learned: "learned from an earlier compaction",
  predicted: "predicted from the host's rules",
  model: "known for this model",
  assumed: "assumed, as the model is unknown",
  revised: "revised, as use passed the prediction",
};

const AT_LIMIT: Record<StatusReport["atLimit"], string> = {
  compacts: "the host compacts there",
  compactsWhenRefused: "the host compacts soon after, once the API refuses",
  refuses: "the host refuses to go on there",
};

const SHOWN_TOOLS = 8;

export function status(): Command {
  const examples = ["context-guardian status", "context-guardian status --json --transcript session.jsonl"];
  return withSessionOptions(command("status", "Show how near a context is to its limit", examples))
    .addOption(transcriptOption("measure a transcript file"))
    .option("--json", "print JSON")
    .action(async (options: SessionChoice & { json?: boolean }) => {
      const report = await statusOf(await openChosenContext(options));
      if (options.json) printJson(report);
      else console.log(describe(report));
    });
}

function describe(report: StatusReport): string {
  const { used, percent, sources, handoff, tools } = report;
  const estimated = sources.percent === "estimate" ? ", estimated from the tool traffic" : "";
  const age =
    handoff.ageSeconds === null ? "none saved yet" : `last saved ${formatAge(handoff.ageSeconds * 1000)} ago`;
  const rows: Array<[string, string | false | null]> = [
    ["Session", [report.session, report.host, report.model].filter(Boolean).join(", ")],
    ["State", `${report.state}${report.enabled ? "" : " (the guardian is muted or disabled)"}`],
    ["Fill", percent === null ? "unknown" : `${percent}% of the limit${estimated}`],
    [
      "Used",
      used === null
        ? "unknown: no response has reported a count"
        : `${formatCount(used)} tokens, from the transcript`,
    ],
    ["Pending", `about ${formatCount(report.pending)} tokens, not yet counted`],
    ["Limit", `${formatCount(report.limit)} tokens, ${SOURCES[sources.limit]}; ${AT_LIMIT[report.atLimit]}`],
    ["Window", `${formatCount(report.window)} tokens, ${SOURCES[sources.window]}`],
    [
      "Host shows",
      report.windowPercent !== null && `about ${Math.round(report.windowPercent)}% of the window`,
    ],
    ["Steps left", report.stepsLeft !== null && `about ${formatCount(report.stepsLeft)}, at the recent rate`],
    ["Due since", report.crossedAt],
    ["Handoff", handoff.path && `${handoff.path} (${age})`],
    ["Tool calls", `${formatCount(report.toolCalls)} in this context`],
    ...tools
      .slice(0, SHOWN_TOOLS)
      .map(({ name, calls, tokens }): [string, string] => [
        "",
        `${name}: ${plural(calls, "call")}, about ${plural(tokens, "token")}`,
      ]),
  ];
  return rows.flatMap(([label, text]) => (text ? label.padEnd(12) + oneLine(text, 1000) : [])).join("\n");
}
