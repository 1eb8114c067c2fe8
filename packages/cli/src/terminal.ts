import { type Canvas, wantsColour } from "@context-guardian/hooks/internal";

/** What stdout can show. `widthInPipe` applies where it is no terminal and COLUMNS is not set. */
export function terminalCanvas(widthInPipe: number): Canvas {
  const { env, stdout } = process;
  const columns = Math.floor(Number(env.COLUMNS));
  return {
    colour: wantsColour(env) && (!!stdout.isTTY || (env.FORCE_COLOR ?? "0") !== "0"),
    width: (columns > 0 ? columns : stdout.columns) || widthInPipe,
  };
}
