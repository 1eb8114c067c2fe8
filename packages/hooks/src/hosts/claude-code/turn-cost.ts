/** What a result says of cost. */
export interface CostReport {
  /** In US dollars. */
  cost: number;
  /** The input tokens that this cost is for. */
  tokens: number;
  /** The main agent's input tokens in this turn alone. */
  turnTokens: number;
}

/**
 * What a turn added to its session's cost. After `--resume`, Claude Code 2.1.326 reports the whole session's cost
 * and 2.1.220 only the turn's. The token counts tell the two apart.
 */
export function costOfTurn(report: CostReport, previous: CostReport | undefined): number {
  const includesPrevious = previous && report.tokens >= previous.tokens + report.turnTokens;
  return Math.max(0, report.cost - (includesPrevious ? previous.cost : 0));
}
