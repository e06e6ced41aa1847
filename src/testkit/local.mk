detail_HEADERS += src/include/viewfold/detail/check.h

libviewfold_la_SOURCES += \
  src/testkit/brackets.c \
  src/testkit/brackets.h \
  src/testkit/conformance/inputs.c \
  src/testkit/conformance/ops.c \
  src/testkit/conformance/suite.c \
  src/testkit/conformance/trials.h \
  src/testkit/conformance/views.c \
  src/testkit/gradient.c \
  src/testkit/guess.c \
  src/testkit/guess.h \
  src/testkit/laws.c \
  src/testkit/outcome.c \
  src/testkit/outcome.h \
  src/testkit/random.h \
  src/testkit/sample.c \
  src/testkit/sample.h \
  src/testkit/vary.c \
  src/testkit/vary.h
