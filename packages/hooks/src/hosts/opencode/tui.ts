// @ts-expect-error opencode provides this module to the plugins of its terminal interface.

import { jsx } from "@opentui/solid/jsx-runtime";
// @ts-expect-error And this one.
import { createSignal, onCleanup } from "solid-js";
import { nodeSystem } from "../../state/node-system.ts";
import { loadContext } from "../../state/open-context.ts";
import { readSession } from "../../state/session.ts";
import { type FillLine, fillLine } from "../shared/in-process/fill.ts";
import { opencodeHost } from "./host.ts";

interface TuiApi {
  theme: { current: Record<string, unknown> };
  slots: {
    register(plugin: {
      slots: Record<string, (context: unknown, props: { session_id: string }) => unknown>;
    }): void;
  };
}

/** The plugin that guards runs in another thread, so the state is read from its files. */
const REFRESH = 1000;

export default { id: "context-guardian-fill", tui };

/** Shows the fill and the state to the right of the prompt. */
async function tui({ theme, slots }: TuiApi): Promise<void> {
  const [system, host] = [nodeSystem(), opencodeHost()];
  const lineOf = async (id: string) => {
    const session = await readSession(system, id);
    return session && fillLine(await loadContext(system, host, session));
  };
  slots.register({
    slots: {
      session_prompt_right(_, props) {
        const [line, setLine]: [() => FillLine | undefined, (line?: FillLine) => void] = createSignal();
        const refresh = () => lineOf(props.session_id).then(setLine, () => setLine(undefined));
        const timer = setInterval(refresh, REFRESH);
        onCleanup(() => clearInterval(timer));
        void refresh();
        return jsx("text", {
          get fg() {
            return theme.current[line()?.tone ?? ""] ?? theme.current.textMuted;
          },
          get children() {
            return line()?.text ?? "";
          },
        });
      },
    },
  });
}
