import { expect, test } from "vitest";
import { maskCommonSecrets } from "./mask.ts";

// Put together here, so that no scanner takes this file for a leak.
const random = "a1B2c3D4e5".repeat(4);

test.each([
  ["use ghp_", random, " for the API"],
  ["key sk-ant-api03-", random, ""],
  ["AKIA", "A1B2C3D4E5F6G7H8", " is the id"],
  ["Authorization: Bearer ", random, ""],
  ["postgres://app:", "hunter2hunter2", "@db/shop"],
  ["SECRET_KEY=", random, " make"],
  ["PGPASSWORD=", "correcthorsebattery", " psql"],
  ["DB_PASS=", "Tr0ub4dor&3xyz", ""],
  ["password = '", "Xy7$kLm9pQ", "'"],
  ["api_key  = ", "abcd1234.5678efgh", "\n"],
  ["authorization: token ", random, ""],
  ["curl -s -u admin:", "hunter", " x"],
  ["login --password ", "hunter2", " now"],
  ['DB_PASSWORD="', "hunter2hunter2", '"'],
  ["-----BEGIN RSA PRIVATE", ` KEY-----\n${random}\n-----END RSA PRIVATE KEY-----`, "\nthen deploy"],
])("%s… is masked", (before, secret, after) => {
  const masked = maskCommonSecrets(before + secret + after);
  expect(masked).not.toContain(secret);
  expect(masked.endsWith(`[masked]${after}`)).toBe(true);
});

test.each([
  "const token = readToken2(request);",
  "password: process.env.DB_PASSWORD",
  "max_token: 10000000",
  "GITHUB_TOKEN=$TOKEN make",
  "Add a --password option.",
  'token: "identifier"',
  "It fails on -----BEGIN RSA PRIVATE KEY----- headers, so fix it and never touch the tax code",
  "revert 9fceb02d0ae598e95dc970b74767f19372d61af8",
  "see https://example.com:8080/a@b",
])("%j is left word for word", (text) => expect(maskCommonSecrets(text)).toBe(text));
