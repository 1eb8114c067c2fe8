// For the CLI, which is bundled from these sources. Nothing here is published or promised.
export * from "./chores/checkpoint.ts";
