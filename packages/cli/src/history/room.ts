import { formatCount, oneLine, plural } from "@context-guardian/core/internal";
import { type Canvas, cellsIn, cut, padCells, paint, type RoomShare } from "@context-guardian/hooks/internal";

const SHOWN_SHARES = 8;
/** In cells. */
const WIDEST = { name: 24, bar: 24 };

/** A bar for each of the largest shares, and one for the rest. */
export function roomLines(shares: RoomShare[], { colour, width }: Canvas): string[] {
  const tokensOf = (some: RoomShare[]) => some.reduce((sum, { tokens }) => sum + tokens, 0);
  const total = Math.max(1, tokensOf(shares));
  const row = (name: string, tokens: number, count = "") => ({
    name: cut(oneLine(name), WIDEST.name),
    tokens,
    figures: `${`${Math.round((100 * tokens) / total)}%`.padStart(4)}  ${formatCount(tokens).padStart(formatCount(total).length)}${count}`,
  });
  const rows = shares
    .slice(0, SHOWN_SHARES)
    .map(({ name, tokens, count, unit }) => row(name, tokens, ` in ${plural(count, unit)}`));
  const rest = shares.slice(SHOWN_SHARES);
  if (rest.length) rows.push(row(plural(rest.length, "other"), tokensOf(rest)));

  const names = Math.max(...rows.map(({ name }) => cellsIn(name)));
  const figures = Math.max(...rows.map(({ figures }) => figures.length));
  const bars = Math.max(0, Math.min(WIDEST.bar, width - names - figures - 4));
  return rows.map(({ name, tokens, figures }) => {
    const bar = "■".repeat(Math.ceil((bars * tokens) / total)).padEnd(bars);
    return `  ${padCells(name, names)} ${paint(bar, "blue", colour)} ${figures}`;
  });
}
