import { expect, test } from "vitest";
import { maskSecrets } from "./mask.ts";

test("masking leaves no profiler marks behind to pile up in a long-lived process", async () => {
  // Only secretlint knows this shape, so its rules have run.
  expect(await maskSecrets(`Use lin_api_${"a1".repeat(20)} here`)).toBe("Use [masked] here");
  expect(performance.getEntriesByType("mark").filter(({ name }) => name.startsWith("@core"))).toEqual([]);
});

const random = (length: number) => "a1B2c3D4e5".repeat(20).slice(0, length);

test.each([
  ["AWS_SECRET_ACCESS_KEY=", `${random(20)}/${random(19)}`, " aws s3 ls"],
  ["postgres://app:", random(24), "@db.example.com:5432/shop?sslmode=require"],
  ["//registry.npmjs.org/:_authToken=", `npm_${random(36)}`, " goes in .npmrc"],
  ["mail with ", `SG.${random(22)}.${random(20)}-${random(22)}`, " today"],
  [`${`/build/${random(40)}\n`.repeat(400)}then `, `shpat_${random(32)}`, "."],
  ["deploy with ", `vcp_${random(56)}`, "."],
  ["post to ", `https://hooks.slack.com/services/T0123ABCD/B0123ABCD/${random(24)}`, " when done"],
])("case %#: only the secret is masked, whole and once", async (before, secret, after) => {
  const masked = await maskSecrets(before + secret + after);
  expect(masked).toBe(`${before}[masked]${after}`);
  expect(await maskSecrets(masked)).toBe(masked);
});
