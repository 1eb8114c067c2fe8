# Sourced by the SessionStart hook when there is no node on PATH, so it uses nothing but the shell itself.
# Every other hook then exits in silence, and this one tells the user, unless a compaction is what started it.
IFS= read -r payload
case $payload in
  *'"source":"compact"'*) ;;
  *) echo '{"systemMessage":"[context-guardian] This session is not guarded: there is no node on the PATH that the host was started with. Install Node 20 or later, or start the host from a shell that has it."}' ;;
esac
exit 0
