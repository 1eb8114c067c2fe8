# Runs in place of Node after a tool step, a prompt or a turn, and starts Node only if that could need an answer.
#
# The last step that Node took left an allowance (allowance.ts): the number of tokens below which the machine
# has nothing to say, and what that number depends on. This script checks the files that it lists, and
# check.awk checks the payload and the transcript. Any doubt starts Node. Nothing that is read is evaluated.

here=${0%/*}

# One read, so that a stdin that stays open cannot hold us up. Node reads whatever is left.
start=$(dd bs=65536 count=1 2>/dev/null)

find_allowance() {
  key='"session_id":"'
  before=${start%%"$key"*}
  # Shells take quadratic time to cut off a long prefix.
  [ "${#before}" -lt 1000 ] && [ "$before" != "$start" ] || return
  session=${start#*"$key"}
  session=${session%%\"*}
  case $session in '' | *[!A-Za-z0-9_-]*) return 1 ;; esac
  case $start in *'"agent_id"'*) return 1 ;; esac
  state=${CONTEXT_GUARDIAN_HOME:-${XDG_STATE_HOME:-$HOME/.local/state}/context-guardian}
  case $state in /*) ;; *) return 1 ;; esac
  allowance=$state/sessions/$session/main/allowance
  # If the state can no longer be written, Node must tell the user.
  [ -f "$allowance" ] && [ -r "$allowance" ] && [ -w "${allowance%/*}" ]
}

is_number() {
  case $1 in '' | *[!0-9]*) return 1 ;; esac
}

files_are_unchanged() {
  transcript= from= most=
  while IFS= read -r line; do
    value=${line#* }
    case $line in
      'transcript /'*) transcript=$value ;;
      'from '*) from=$value ;;
      'most-bytes '*) most=$value ;;
      'absent '*) [ ! -e "$value" ] || return ;;
      'older '*) [ -e "$value" ] && [ "$value" -ot "$allowance" ] || return ;;
      'not-newer '*) [ -e "$value" ] && ! [ "$value" -nt "$allowance" ] || return ;;
    esac
  done <"$allowance"
  is_number "$from" && is_number "$most" && [ -f "$transcript" ] && [ -r "$transcript" ]
}

step_is_quiet() {
  for attempt in 1 2 3 4 5 6 7 8 9 10; do
    # mawk takes quadratic time to read a long line, such as a row that holds a PDF.
    tail -c "+$from" "$transcript" | head -c "$most" |
      LC_ALL=C PAYLOAD=$start ALLOWANCE=$allowance awk -f "$here/check.awk"
    case $? in
      0) return 0 ;;
      # The transcript lacks this step's response. If it has been still for a second, it lacks no other.
      # BSD find compares whole seconds, so two are asked for.
      10) [ -n "$(find -L "$transcript" ! -newermt '2 seconds ago')" ] && return 0 ;;
      11) ;;
      *) return 1 ;;
    esac
    sleep 0.02 || return
  done
  return 1
}

# bash, which is /bin/sh on macOS, keeps a here-document in a temporary file. That fails on a full disk.
has_here_documents() {
  true <<END
$start
END
}

if find_allowance; then
  files_are_unchanged 2>/dev/null && step_is_quiet 2>/dev/null && exit 0
  # Tools that run beside this one must now go to Node too, which adds up their results.
  true 2>/dev/null >"$allowance"
fi

command -v node >/dev/null 2>&1 || exit 0
# `node` may be a shim that stays between the host and Node, as Volta's does.
export CONTEXT_GUARDIAN_HOST_PID="$PPID"
[ -n "$start" ] || exec node "$here/context-guardian.cjs" "$@"
if ! has_here_documents 2>/dev/null; then
  # Second best: Node decodes a variable as text, which spoils a character that our read has cut in two.
  CONTEXT_GUARDIAN_STDIN_TEXT=$start exec node "$here/context-guardian.cjs" "$@"
fi
CONTEXT_GUARDIAN_STDIN_START=3 exec node "$here/context-guardian.cjs" "$@" 3<<END
$start
END
