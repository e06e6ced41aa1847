libviewfold_la_SOURCES += \
  src/conformance/inputs.c \
  src/conformance/ops.c \
  src/conformance/suite.c \
  src/conformance/trials.h \
  src/conformance/views.c
