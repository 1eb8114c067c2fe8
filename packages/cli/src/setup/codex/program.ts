import type { HostProgram } from "../host-version.ts";

export const CODEX: HostProgram = {
  title: "Codex",
  command: "codex",
  // Earlier versions write a response's count only after its tools have run, so every reminder comes a step late.
  leastVersion: "0.153.0",
  update: "npm install -g @openai/codex@latest",
};
