# The target plain.

EXTRA_DIST += \
  tests/plain/compare.py \
  tests/plain/agree.sh \
  tests/plain/compilers.sh \
  tests/plain/functions.lua \
  tests/plain/layers.c \
  tests/plain/layers.lua

if HAVE_GENERATOR
TESTS += tests/plain/compilers.sh
if HAVE_PYTHON
TESTS += tests/plain/agree.sh
endif
endif
