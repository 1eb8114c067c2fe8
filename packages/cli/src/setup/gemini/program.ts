import type { HostProgram } from "../host-version.ts";

export const GEMINI_CLI: HostProgram = {
  title: "Gemini CLI",
  command: "gemini",
  // On earlier versions no reminder comes.
  leastVersion: "0.39.1",
  update: "npm install -g @google/gemini-cli@latest",
};
