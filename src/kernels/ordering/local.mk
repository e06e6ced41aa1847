libviewfold_la_SOURCES += \
  src/kernels/ordering/each_width.h \
  src/kernels/ordering/kernels.c \
  src/kernels/ordering/key_vectors.h \
  src/kernels/ordering/network.h \
  src/kernels/ordering/one_width.h \
  src/kernels/ordering/ranges.h \
  src/kernels/ordering/routines.c \
  src/kernels/ordering/routines.h \
  src/kernels/ordering/selection.h \
  src/kernels/ordering/short_sort.h \
  src/kernels/ordering/sorting.h \
  src/kernels/ordering/tiny_lanes.h \
  src/kernels/ordering/typed_kernels.h
