libviewfold_la_SOURCES += \
  src/dispatch/copy.c \
  src/dispatch/dispatch.c \
  src/dispatch/dispatch.h
