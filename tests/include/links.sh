#!/bin/sh
# Each relative link in the manual leads to a file and, if it has a fragment, to a heading there.
set -eu
cd "${top_srcdir:?}"

prose_of() {
  awk '/^ *```/ { fence = !fence; next } !fence' "$1"
}

# As GitHub derives them from the headings.
anchors_of() {
  prose_of "$1" | sed -n 's/^##* //p' | tr '[:upper:] ' '[:lower:]-' | tr -cd '[:alnum:]_\n-'
}

links_of() {
  prose_of "$1" | grep -o '\]([^):]*)' | sed 's/^](//; s/)$//'
}

links=0 broken=0
for page in README.md CHANGELOG.md docs/*.md docs/*/*.md; do
  for link in $(links_of "$page"); do
    links=$((links + 1))
    case $link in
    '#'*) target=$page ;;
    *) target=$(dirname "$page")/${link%%#*} ;;
    esac
    case $link in
    *'#'*) [ -f "$target" ] && anchors_of "$target" | grep -qxF -e "${link#*#}" && continue ;;
    *) [ -e "$target" ] && continue ;;
    esac
    echo "$page: $link leads nowhere"
    broken=$((broken + 1))
  done
done
echo "$links links"
[ "$links" -gt 0 ] && [ "$broken" -eq 0 ]
