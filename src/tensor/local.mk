libviewfold_la_SOURCES += \
  src/tensor/overlap.c \
  src/tensor/overlap.h \
  src/tensor/query.c \
  src/tensor/scalar.c \
  src/tensor/scalar.h \
  src/tensor/tensor.c \
  src/tensor/tensor.h
