libviewfold_la_SOURCES += \
  src/backends/native.c \
  src/backends/placed.c \
  src/backends/placed.h
