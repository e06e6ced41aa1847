libviewfold_la_SOURCES += \
  src/kernels/views/axes.c \
  src/kernels/views/pieces.c \
  src/kernels/views/shapes.c \
  src/kernels/views/slices.c
