# Claude Code caps what one hook may say, so several bring a part of a record each. $n is this hook's number.
[ "${CONTEXT_GUARDIAN_HANDLED:-no}" = "$CLAUDE_CODE_SESSION_ID" ] && exit 0
command -v node >/dev/null 2>&1 || exit 0
payload=$(cat)
case $payload in
  # A new session gets a record only when `run` starts it to go on with a task.
  *'"startup"'*) [ -n "$CONTEXT_GUARDIAN_CONTINUES" ] || exit 0 ;;
  *context-guardian:resume*) ;;
  *'"PreToolUse"'*) exit 0 ;;
esac
printf '%s' "$payload" | node "$CLAUDE_PLUGIN_ROOT/dist/context-guardian.cjs" hook --part "$n"
