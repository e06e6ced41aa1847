#!/bin/sh
# The demo's figures on its own data, worked out separately, and its answer to a bad file.
set -eu
demo=${top_builddir:?}/examples/demo/demo

output=$("$demo")
printf '%s\n' "$output"
for expected in '-0.8819 -0.441 0.441 1.764 0.8819 -0.441 -1.323' '[2, 3] -0.441 1.764 -0.441' \
  'slice(dim=-1, start=1, end=None, step=1).every_nth(step=2)' '[2, 3] 21 26 21' \
  '0 1 0 1 0 1 0' '-0.14 0.2765 -0.2135 0.154 -0.238 0.2765 -0.1155'; do
  printf '%s\n' "$output" | tr -s ' ' | grep -qF -e "$expected" || { echo "missing: $expected"; exit 1; }
done

if complaint=$("$demo" "$0" 2>&1); then
  echo 'a shell script passed for a .npy file'
  exit 1
fi
printf '%s\n' "$complaint" | grep 'not a .npy file'
