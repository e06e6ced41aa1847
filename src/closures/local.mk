libviewfold_la_SOURCES += \
  src/closures/closure.c \
  src/closures/closure.h \
  src/closures/replay.c
