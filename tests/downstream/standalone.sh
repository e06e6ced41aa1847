#!/bin/sh
# Projects for the target standalone.
# shellcheck source=tests/downstream/committed.sh
. "${top_srcdir:?}/tests/downstream/committed.sh"

new_projects standalone
generated_by_cmake STANDALONE Ninja
