import type { Host } from "../../../state/context.ts";
import { ABILITIES, NAME, VARIABLES } from "../abilities.ts";

const needsNode = () => Promise.reject(new Error("The mod cannot read a transcript"));

/** The mod measures through the host's API, and leaves all that reads the transcript to the CLI. */
export const modHost: Host = {
  name: NAME,
  abilities: ABILITIES,
  variables: VARIABLES,
  measure: needsNode,
  activitiesSince: needsNode,
};
