import { type InProcessHost, inProcessHost } from "../shared/in-process/host.ts";
import type { PiContext } from "./api.ts";
import { past } from "./past.ts";
import { activitiesOfRow, isPiRow, readSession } from "./rows.ts";

/** @param live The session that this process runs, if it runs one. */
export function piHost(live?: PiContext["sessionManager"]): InProcessHost {
  return inProcessHost({
    name: "pi",
    variables: { session: "PI_SESSION_ID", agentShell: ["PI_CODING_AGENT"] },
    launcher: "pi",
    past,
    skipsSummary: "whenAsked",
    activitiesSince: async (context, cursor, visit) =>
      readSession(context, cursor, visit, live?.getSessionId() === context.session.id ? live : undefined),
    transcript: {
      recognises: isPiRow,
      format: () => ({
        name: "pi",
        forwards: () => activitiesOfRow,
        backwards: () => activitiesOfRow,
        mayBeResponse: (start) => start.includes('"role":"assistant"'),
      }),
      pathOf: ({ session }) => session.transcript,
    },
  });
}
