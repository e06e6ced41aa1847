if HAVE_GENERATOR
TESTS += tests/lua/run.sh
AM_TESTS_ENVIRONMENT += export CMOCKA_CFLAGS='$(CMOCKA_CFLAGS)';
endif

EXTRA_DIST += \
  tests/lua/command_spec.lua \
  tests/lua/import_spec.lua \
  tests/lua/main.lua \
  tests/lua/mistakes_spec.lua \
  tests/lua/run.sh \
  tests/lua/sandbox_spec.lua \
  tests/lua/schemas.yaml \
  tests/lua/support.lua \
  tests/lua/templates_spec.lua \
  tests/lua/text_spec.lua
