libviewfold_la_SOURCES += \
  src/kernels/indexing/alpha.h \
  src/kernels/indexing/cross.c \
  src/kernels/indexing/diagonals.c \
  src/kernels/indexing/diff.c \
  src/kernels/indexing/entries.c \
  src/kernels/indexing/entries.h \
  src/kernels/indexing/entry_loops.c \
  src/kernels/indexing/entry_loops.h \
  src/kernels/indexing/index_kernels.c \
  src/kernels/indexing/index_shapes.c \
  src/kernels/indexing/parts.c \
  src/kernels/indexing/parts.h \
  src/kernels/indexing/renorm.c \
  src/kernels/indexing/rotations.c \
  src/kernels/indexing/scatter_reduce.c
