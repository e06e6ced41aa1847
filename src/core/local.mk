# A module that stands alone has all of these but library/.

libviewfold_la_SOURCES += \
  src/core/axes/axes.c \
  src/core/axes/axes.h \
  src/core/axes/geometry.c \
  src/core/axes/name.c \
  src/core/axes/name.h \
  src/core/axes/parse.c \
  src/core/axes/shape.c \
  src/core/call.c \
  src/core/call.h \
  src/core/common.h \
  src/core/cpu.h \
  src/core/dtype.c \
  src/core/dtype.h \
  src/core/error.c \
  src/core/error.h \
  src/core/optional_parts.h \
  src/core/library/blocks.c \
  src/core/library/blocks.h \
  src/core/library/fork.c \
  src/core/library/fork.h \
  src/core/library/heap.c \
  src/core/library/isa.c \
  src/core/library/loader.c \
  src/core/library/loader.h \
  src/core/library/message.c \
  src/core/library/openmp.c \
  src/core/library/openmp.h \
  src/core/library/parallel.c \
  src/core/library/scratch.c \
  src/core/library/values.c \
  src/core/memory.c \
  src/core/memory.h \
  src/core/parallel.h \
  src/core/strided/accumulate.c \
  src/core/strided/accumulate.h \
  src/core/strided/accumulate_loops.h \
  src/core/strided/array.c \
  src/core/strided/array.h \
  src/core/strided/convert.c \
  src/core/strided/convert.h \
  src/core/strided/convert_loops.h \
  src/core/strided/half.h \
  src/core/strided/move.c \
  src/core/strided/move.h \
  src/core/strided/tiling.c \
  src/core/strided/tiling.h \
  src/core/strided/transpose.c \
  src/core/strided/transpose.h \
  src/core/strided/transpose_loops.h \
  src/core/strided/walk.c \
  src/core/strided/walk.h \
  src/core/tensor/overlap.c \
  src/core/tensor/overlap.h \
  src/core/tensor/query.c \
  src/core/tensor/scalar.c \
  src/core/tensor/scalar.h \
  src/core/tensor/tensor.c \
  src/core/tensor/tensor.h \
  src/core/text.c \
  src/core/text.h

# vf_version gives PACKAGE_VERSION, which comes from the command line and so from no header.
$(filter %-values.lo,$(libviewfold_la_OBJECTS)): gen/viewfold/version.lua
