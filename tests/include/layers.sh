#!/bin/sh
# A folder of src/ includes only from itself and from those that src/local.mk lists before it.
# The stock ops include only their own headers and the public ones, as a user's would.
set -eu
cd "${top_srcdir:?}"

# shellcheck disable=SC2016 # The dollars are awk's.
find src -name '*.[ch]' -exec awk '
  function folder(path) { split(path, parts, "/"); return parts[1] }

  FILENAME == "src/local.mk" {
    if ($1 == "include") height[folder(substr($2, length("src/") + 1))] = FNR
    next
  }

  FILENAME ~ /^src\/ops\// && /^# *include/ {
    header = substr($0, match($0, /["<]/) + 1)
    if (header ~ /^viewfold\/(detail\/|engine\.h)/ || (header ~ /\// && folder(header) in height)) {
      printf "%s:%d: a stock op may not include a private header\n", FILENAME, FNR
      faults++
    }
  }

  /^# *include ".*\// {
    own = folder(substr(FILENAME, length("src/") + 1))
    other = folder(substr($0, index($0, "\"") + 1))
    if (!(other in height) && other != "..") next
    seen++
    if (other != ".." && own in height && height[other] <= height[own]) next
    printf "%s:%d: %s may not include from %s\n", FILENAME, FNR, own, other
    faults++
  }

  END { print seen + 0, "includes"; exit faults || !seen }
' src/local.mk {} +
