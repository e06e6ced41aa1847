libviewfold_la_SOURCES += \
  src/kernels/folds/bounds.h \
  src/kernels/folds/dot.h \
  src/kernels/folds/exponentials.h \
  src/kernels/folds/extreme.h \
  src/kernels/folds/nonzero.h \
  src/kernels/folds/product.h \
  src/kernels/folds/sum.h \
  src/kernels/folds/variance.h
