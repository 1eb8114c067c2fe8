# Says whether a tool step, a prompt or the end of a turn stays within its allowance. Its input is what the
# transcript has gained since the allowance was written.
# It counts bytes where Node counts characters of text, so its figure is never lower.
# It was tried with mawk, gawk, BusyBox's awk and the original awk.
#
# Exit status: 0 within it; 10 within it even with room for a response that the transcript still lacks;
# 11 the transcript lacks that response and it matters; 1 in any other case.

BEGIN {
  payload = ENVIRON["PAYLOAD"]
  readAllowance(ENVIRON["ALLOWANCE"])
  if (!isWholeJson(payload) || hasAny(payload, "payload-doubt") || hasMedia(payload)) doubt()
  for (i = 1; i <= count["field"]; i++) checkField(list["field", i])
  for (i = 1; i <= count["env"]; i++) checkVariable(list["env", i])

  used = value["used"] + 0
  tokens = value["held"] + 0
  if ("call-key" in value) call = lastValue(payload, value["call-key"])
}

{
  if ((total += length($0) + 1) >= value["most-bytes"] + 0 || hasAny($0, "row-doubt")) doubt()
  if (!(index($0, value["usage"]) && readCount($0))) {
    bytes += length($0)
    media = media || hasMedia($0)
  }
  if (call != "" && index($0, call)) isCurrent = 1
  if ("step-end" in value && index($0, value["step-end"])) isCurrent = 0
}

END {
  if (doubted || media) exit 1
  if (hasAny(payload, "turn-event")) exit !(value["covers-turns"] == "true" && fits(length(payload), 0))
  if ("call-key" in value) {
    # The payload holds all of the step's tools, and the transcript may be behind it.
    if (call == "" || !fits(length(payload), 0)) exit 1
    exit isCurrent ? 0 : fits(length(payload), value["unseen"]) ? 10 : 11
  }
  if (!isCurrent) exit 1
  # Each tool comes on its own, so they add up in a file. Ours goes in first, for those that run beside it.
  addToTally(length(payload))
  if (fits(tally(), 0)) exit 0
  addToTally(-length(payload))
  exit 1
}

function doubt() {
  doubted = 1
  exit 1
}

function fits(moreBytes, moreTokens) {
  return tokens + (bytes + moreBytes) / value["bytes-per-token"] + moreTokens < value["below"] + 0
}

# Each line is a name and a value. The last gives the length of the others, so that damage is noticed.
function readAllowance(file,    line, name, size) {
  while ((getline line < file) > 0) {
    if (line == "end " size) return value["version"] == "1" || doubt()
    size += length(line) + 1
    name = substr(line, 1, index(line, " ") - 1)
    value[name] = list[name, ++count[name]] = substr(line, length(name) + 2)
  }
  doubt()
}

# Takes the count from a response's row. True if it is a new response, whose count covers all earlier rows.
function readCount(row,    usage, input, i, isNew) {
  usage = substr(row, index(row, value["usage"]))
  for (i = 1; i <= count["input-key"]; i++) input += numberAfter(usage, list["input-key", i])
  if (input < used || !index(row, value["model"])) doubt()
  if ((isNew = input > used)) {
    used = tokens = input
    bytes = media = 0
    if (!("call-key" in value)) isCurrent = 1
  }
  input += numberAfter(usage, value["output-key"])
  if (input > tokens) tokens = input
  return isNew
}

function numberAfter(text, key,    at) {
  at = index(text, key)
  return at ? int(substr(text, at + length(key), 12)) : 0
}

function lastValue(text, key,    parts, n) {
  n = split(text, parts, key)
  return n > 1 ? substr(parts[n], 1, index(parts[n], "\"")) : ""
}

function isWholeJson(text) {
  gsub(/\\./, "", text)
  gsub(/"[^"]*"/, "", text)
  return text ~ /[}]$/ && !index(text, "\"") && gsub(/[{]/, "", text) == gsub(/[}]/, "", text)
}

function hasAny(text, name,    i) {
  for (i = 1; i <= count[name]; i++) if (index(text, list[name, i])) return 1
  return 0
}

# The size of an image or a PDF says little of its tokens.
function hasMedia(text) {
  return hasAny(text, "media")
}

# If the payload has this key, it must have this value.
function checkField(pair,    at) {
  at = index(payload, substr(pair, 1, index(pair, ":")))
  if (at && (substr(payload, at, length(pair)) != pair || substr(payload, at + length(pair), 1) !~ /[,}]/)) doubt()
}

function checkVariable(pair,    name) {
  name = substr(pair, 1, index(pair, "=") - 1)
  if (name "=" ENVIRON[name] != pair) doubt()
}

function addToTally(size,    file) {
  file = ENVIRON["ALLOWANCE"] ".tally"
  print used, size >> file
  close(file)
}

function tally(    file, line, fields, sum) {
  file = ENVIRON["ALLOWANCE"] ".tally"
  while ((getline line < file) > 0) if (split(line, fields) == 2 && fields[1] == used) sum += fields[2]
  return sum
}
