libviewfold_la_SOURCES += \
  src/backends/builtin.h \
  src/backends/compiled/job.c \
  src/backends/compiled/job.h \
  src/backends/compiled/nests.c \
  src/backends/compiled/nests.h \
  src/backends/compiled/op.c \
  src/backends/compiled/op.h \
  src/backends/compiled/place.c \
  src/backends/compiled/positions.c \
  src/backends/compiled/positions.h \
  src/backends/compiled/programs.c \
  src/backends/compiled/programs.h \
  src/backends/compiled/source.c \
  src/backends/compiled/source.h \
  src/backends/compiled/stages.c \
  src/backends/compiled/stages.h \
  src/backends/compiled/text/work.h \
  src/backends/device/buffer.c \
  src/backends/device/buffer.h \
  src/backends/device/copy.c \
  src/backends/device/copy.h \
  src/backends/device/device.c \
  src/backends/device/device.h \
  src/backends/device/graph_call.c \
  src/backends/device/graph_call.h \
  src/backends/device/native.c \
  src/backends/device/native.h \
  src/backends/device/op.c \
  src/backends/device/op.h \
  src/backends/device/place.c \
  src/backends/device/read.c \
  src/backends/device/read.h \
  src/backends/device/replay.c \
  src/backends/device/replay.h \
  src/backends/device/route.c \
  src/backends/device/route.h \
  src/backends/device/transfer.c \
  src/backends/device/transfer.h \
  src/backends/device/write.c \
  src/backends/device/write.h \
  src/backends/find.c \
  src/backends/meta.c \
  src/backends/natives.c \
  src/backends/natives.h \
  src/backends/opencl/api.c \
  src/backends/opencl/api.h \
  src/backends/opencl/opencl.c \
  src/backends/packed.c \
  src/backends/place.h \
  src/backends/placed.c \
  src/backends/placed.h \
  src/backends/provided.c \
  src/backends/provided.h \
  src/backends/sparse.c

# The text that devices compile. Each NAME.cl or NAME.h becomes the string NAME_text, and a header
# loses its #include lines.
DEVICE_TEXTS = \
  src/backends/compiled/text/copy.cl \
  src/backends/compiled/text/dialect.cl \
  src/backends/compiled/text/elements.cl \
  src/backends/compiled/text/formula.cl \
  src/backends/compiled/text/functions.cl \
  src/backends/compiled/text/item.cl \
  src/backends/compiled/text/ports.cl \
  src/backends/compiled/text/ranged.cl \
  src/backends/compiled/text/types.cl \
  src/backends/compiled/text/vector.cl \
  src/backends/compiled/text/work.h \
  src/core/strided/half.h \
  src/include/viewfold/detail/scalars.h
EXTRA_DIST += $(DEVICE_TEXTS)
nodist_libviewfold_la_SOURCES = src/backends/compiled/text.h
CLEANFILES += src/backends/compiled/text.h

src/backends/compiled/text.h: $(DEVICE_TEXTS)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && for file in $(DEVICE_TEXTS); do \
	  name=$${file##*/} && echo "static const char $${name%.*}_text[] =" && \
	  $(SED) -e "$$(case $$file in *.h) echo /^#include/d;; esac)" -e 's/[\\"]/\\&/g' -e 's/.*/    "&\\n"/' "$(srcdir)/$$file" && \
	  echo '    "";' || exit; \
	done >$@.new && mv $@.new $@

# Automake would leave out its own rule for a target that is spelled out.
DEVICE_TEXTS_OBJECT = src/backends/compiled/libviewfold_la-source.lo
$(DEVICE_TEXTS_OBJECT): src/backends/compiled/text.h
