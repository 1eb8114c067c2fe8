/** The oldest major version of Node that the hooks and the CLI run on. */
export const LEAST_NODE = 20;
