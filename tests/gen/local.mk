if HAVE_GENERATOR
TESTS += tests/gen/run.sh
AM_TESTS_ENVIRONMENT += export CMOCKA_CFLAGS='$(CMOCKA_CFLAGS)';
endif

EXTRA_DIST += \
  tests/gen/authorship_spec.lua \
  tests/gen/axes_spec.lua \
  tests/gen/backward_spec.lua \
  tests/gen/command_spec.lua \
  tests/gen/devices_spec.lua \
  tests/gen/formula_fuzz_spec.lua \
  tests/gen/formula_spec.lua \
  tests/gen/graphs_spec.lua \
  tests/gen/grids_spec.lua \
  tests/gen/import_spec.lua \
  tests/gen/imported_calls.c \
  tests/gen/limits_spec.lua \
  tests/gen/loops/arithmetic.lua \
  tests/gen/loops/host.lua \
  tests/gen/loops/interpreter.lua \
  tests/gen/loops/reference.lua \
  tests/gen/loops_spec.lua \
  tests/gen/main.lua \
  tests/gen/mistakes_spec.lua \
  tests/gen/plain_spec.lua \
  tests/gen/run.sh \
  tests/gen/sandbox_spec.lua \
  tests/gen/schemas.yaml \
  tests/gen/standalone_spec.lua \
  tests/gen/stock_schemas.yaml \
  tests/gen/support.lua \
  tests/gen/templates_spec.lua \
  tests/gen/text_spec.lua
