#!/bin/sh
# Runs Automake's test driver, and adds the test's times to its .trs file for "make slowest".
set -eu

previous=
for word; do
  [ "$previous" != --trs-file ] || break
  previous=$word
done
record=$word

started=$(date +%s)
"$@"
echo ":seconds: $(($(date +%s) - started))" >>"$record"

# The second line of `times` has the children's user and system time, as in "1m2.5s 0m0.3s". In a
# pipeline it would count those of a subshell.
export LC_ALL=C
times >"$record.times"
awk -F '[ms ]+' 'NR == 2 { printf ":cpu-seconds: %.1f\n", 60 * ($1 + $3) + $2 + $4 }' \
  "$record.times" >>"$record"
rm "$record.times"
