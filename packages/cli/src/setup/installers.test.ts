import { HOSTS } from "@context-guardian/hooks/internal";
import { expect, test } from "vitest";
import { INSTALLERS } from "./installers.ts";

test("every host has an installer of the same name", () => {
  expect(INSTALLERS.map(({ name }) => name)).toEqual(HOSTS.map(({ name }) => name));
});
