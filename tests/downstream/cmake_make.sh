#!/bin/sh
export CMAKE_GENERATOR='Unix Makefiles' build_tool=make
# shellcheck source=tests/downstream/cmake.sh
. "${top_srcdir:?}/tests/downstream/cmake.sh"
