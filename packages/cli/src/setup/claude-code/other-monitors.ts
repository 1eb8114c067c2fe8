import { oneLine } from "@context-guardian/core/internal";
import { type Finding, fail, ok } from "../finding.ts";
import { PLUGIN_ID } from "../plugin-copy.ts";
import type { Layer } from "./layers.ts";
import type { ListedPlugin } from "./plugin-commands.ts";

const CHECK = "Other monitors";

/** Only names can be seen from here: gsd-context-monitor.js, context_warning.py, auto-handoff.sh and the like. */
const MONITOR =
  /\b(?:context|ctx|token)[-_]?(?:window[-_]?|usage[-_]?)?(?:monitor|watch|warn|guard|alert|limit|threshold)|auto[-_]?handoff|suggest[-_]compact/i;
/** The events at which a hook can speak in the middle of the work. */
const SPEAKING = /^(?:PreToolUse|PostTool\w+|UserPromptSubmit|Stop)$/;

export function otherMonitors(layers: Layer[], plugins: ListedPlugin[]): Finding[] {
  const hooks = layers.flatMap(({ file, hooks = {} }) => {
    const commands = Object.entries(hooks)
      .flatMap(([event, groups]) => (SPEAKING.test(event) ? groups : []))
      .flatMap((group) => group.hooks.map(({ command = "" }) => command));
    return [...new Set(commands)]
      .filter((command) => MONITOR.test(command))
      .map((command) =>
        fail(
          CHECK,
          `this hook would talk over ours: ${oneLine(command)}`,
          `Take it out of "hooks" in ${file}.`,
        ),
      );
  });
  const others = plugins
    .filter(({ id, enabled }) => enabled && id !== PLUGIN_ID && MONITOR.test(id))
    .map(({ id }) =>
      fail(CHECK, `the plugin ${id} would talk over ours`, `Run: claude plugin disable ${id}`),
    );
  const found = [...hooks, ...others];
  return found.length ? found : [ok(CHECK, "none, going by the names of hooks and plugins")];
}
