#!/usr/bin/env node
import { runCached } from "@context-guardian/hooks/internal";

// The hooks and the statusline run all the time, so each has a small bundle of its own, and skips the CLI's.
const [command, ...args] = process.argv.slice(2);
const host = /^(?:--host[= ]([a-z-]+)(?: --manifest)?)?$/.exec(args.join(" "));
const isRender =
  command === "statusline" &&
  /^(?:--(?:segments|beside-base64url)[=\n].*\n)*$/.test([...args, ""].join("\n"));
const wanted = isRender ? command : command === "hook" && host ? `hook-${host[1] ?? "claude-code"}` : "";
// `--transcript` promises to store nothing, so it leaves no cache either.
const isBrief =
  /^(checkpoint|resume)$/.test(command ?? "") && !args.some((arg) => arg.startsWith("--transcript"));

// The build fills this in.
const hot = (process.env.HOT_BUNDLES as string).split(" ");
if (hot.includes(wanted)) runCached(`${__dirname}/${wanted}.cjs`, require);
else if (isBrief) runCached(`${__dirname}/checkpoint-resume.cjs`, require);
else require(`${__dirname}/cli.cjs`);
