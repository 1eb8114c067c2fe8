/** Injected by the build: xstate binds `console.log` as it loads, and a mod's console may have none. */
export const console: Record<"log" | "warn" | "error", () => void> = { log() {}, warn() {}, error() {} };
