libviewfold_la_SOURCES += \
  src/ops/folds/exponentials.h \
  src/ops/folds/product.h \
  src/ops/folds/running_extreme.h \
  src/ops/folds/running_sum.h \
  src/ops/folds/variance.h \
  src/ops/gradients/indexing.c \
  src/ops/gradients/ordering.c \
  src/ops/gradients/scans.h \
  src/ops/gradients/typed_ordering.h \
  src/ops/indexing/alpha.h \
  src/ops/indexing/cross.c \
  src/ops/indexing/diagonals.c \
  src/ops/indexing/diff.c \
  src/ops/indexing/entries.c \
  src/ops/indexing/entries.h \
  src/ops/indexing/entry_check.h \
  src/ops/indexing/entry_loops.c \
  src/ops/indexing/entry_loops.h \
  src/ops/indexing/index_add.c \
  src/ops/indexing/index_kernels.c \
  src/ops/indexing/index_shapes.c \
  src/ops/indexing/parts.c \
  src/ops/indexing/parts.h \
  src/ops/indexing/renorm.c \
  src/ops/indexing/rotations.c \
  src/ops/indexing/scatter_reduce.c \
  src/ops/integers.h \
  src/ops/ordering/each_width.h \
  src/ops/ordering/kernels.c \
  src/ops/ordering/key_vectors.h \
  src/ops/ordering/network.h \
  src/ops/ordering/one_width.h \
  src/ops/ordering/quantile.h \
  src/ops/ordering/ranges.h \
  src/ops/ordering/routines.c \
  src/ops/ordering/routines.h \
  src/ops/ordering/selection.h \
  src/ops/ordering/short_sort.h \
  src/ops/ordering/sorting.h \
  src/ops/ordering/tiny_lanes.h \
  src/ops/ordering/typed_kernels.h \
  src/ops/views/axes.c \
  src/ops/views/pieces.c \
  src/ops/views/shapes.c \
  src/ops/views/slices.c

# The backward ops are the largest module, and mostly wait for memory.
%-gradients.lo: libviewfold_la_CPPFLAGS += -DVF_WITHOUT_AVX512
