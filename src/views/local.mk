libviewfold_la_SOURCES += \
  src/views/capture.c \
  src/views/formula.c \
  src/views/print.c \
  src/views/print.h \
  src/views/step.c \
  src/views/step.h \
  src/views/view.c \
  src/views/view.h
