libviewfold_la_SOURCES += \
  src/axes/axes.c \
  src/axes/axes.h \
  src/axes/geometry.c \
  src/axes/name.c \
  src/axes/name.h \
  src/axes/parse.c \
  src/axes/shape.c
