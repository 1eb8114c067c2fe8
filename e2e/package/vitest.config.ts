import { defineConfig } from "vitest/config";

/** These tests need the npm registry, so `npm test` leaves them to `npm run test:package`. */
export default defineConfig({
  test: { include: ["e2e/package/*.test.ts"], testTimeout: 900_000, hookTimeout: 120_000 },
});
