/** For `util.parseArgs`. `--beside-base64url` carries the user's own statusline command. */
export const STATUSLINE_OPTIONS = {
  segments: { type: "string" },
  "beside-base64url": { type: "string" },
} as const;
