libviewfold_la_SOURCES += \
  src/dims/draft.c \
  src/dims/draft.h \
  src/dims/expand.c \
  src/dims/gather.c \
  src/dims/gather.h \
  src/dims/index.c \
  src/dims/join.c \
  src/dims/list.c \
  src/dims/list.h \
  src/dims/order.c \
  src/dims/rename.c \
  src/dims/split.c \
  src/dims/subscripts.c
