# What a module that stands alone has in place of the library's heap, threads and wrappers. It is no
# part of the library: the generator joins it with the library's sources, which are installed for that.

STANDALONE_SOURCES = \
  src/standalone/arguments.c \
  src/standalone/arguments.h \
  src/standalone/exports.h \
  src/standalone/host.c \
  src/standalone/host.h \
  src/standalone/interface.h \
  src/standalone/ops.c \
  src/standalone/ops.h \
  src/standalone/views.c \
  src/standalone/views.h
EXTRA_DIST += $(STANDALONE_SOURCES)

JOINED_SOURCES = $(STANDALONE_SOURCES) $(pkginclude_HEADERS) $(detail_HEADERS) \
  $(filter src/core/% src/engine/% src/views/% src/ops/% generated/%.h,$(libviewfold_la_SOURCES))
