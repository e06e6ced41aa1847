libviewfold_la_SOURCES += \
  src/stock/coerce.c \
  src/stock/modules.c
