import type { HostProgram } from "../host-version.ts";

export const GEMINI_CLI: HostProgram = {
  title: "Gemini CLI",
  command: "gemini",
  // Version 0.39 writes no trace of a compression, so nothing would be restored after one.
  leastVersion: "0.45.2",
  update: "npm install -g @google/gemini-cli@latest",
};
