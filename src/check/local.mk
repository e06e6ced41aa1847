detail_HEADERS += src/include/viewfold/detail/check.h

libviewfold_la_SOURCES += \
  src/check/guess.c \
  src/check/guess.h \
  src/check/laws.c \
  src/check/outcome.c \
  src/check/outcome.h \
  src/check/random.h \
  src/check/sample.c \
  src/check/sample.h \
  src/check/vary.c \
  src/check/vary.h
