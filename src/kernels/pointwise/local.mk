libviewfold_la_SOURCES += \
  src/kernels/pointwise/arithmetic.h \
  src/kernels/pointwise/choices.h \
  src/kernels/pointwise/comparisons.h \
  src/kernels/pointwise/elementary.h \
  src/kernels/pointwise/power.h
