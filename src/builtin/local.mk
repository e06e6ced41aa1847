libviewfold_la_SOURCES += \
  src/builtin/builtin.h \
  src/builtin/find.c \
  src/builtin/packed.c \
  src/builtin/sparse.c
