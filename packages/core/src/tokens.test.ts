import { expect, test } from "vitest";
import { estimateTokens } from "./tokens.ts";

function png(width, height) {
  const header = Buffer.from("89504e470d0a1a0a0000000d494844520000000000000000", "hex");
  header.writeUInt32BE(width, 16);
  header.writeUInt32BE(height, 20);
  return {
    type: "image",
    source: { data: Buffer.concat([header, Buffer.alloc(900_000)]).toString("base64") },
  };
}

test("text costs by its length, wherever it stands", () => {
  expect(estimateTokens("x".repeat(2850))).toBe(1000);
  expect(estimateTokens([{ type: "text", text: "x".repeat(2850) }])).toBe(1000);
  expect(estimateTokens({ file: { content: "x".repeat(2850) } })).toBe(1000);
});

test("an image costs by its pixels, not by its base64", () => {
  expect(estimateTokens(png(750, 400))).toBe(400);
  expect(estimateTokens(png(8000, 8000))).toBe(1600);
  expect(estimateTokens({ type: "image", source: { data: "/9j/".repeat(500_000) } })).toBe(1600);
});

test("nor does a PDF", () => {
  expect(estimateTokens([{ type: "document", source: { data: "JVBE".repeat(100_000) } }])).toBe(6000);
});
