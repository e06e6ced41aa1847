GRADIENT_TESTS = tests/ops/gradients/test_gradients tests/ops/gradients/test_tape
check_PROGRAMS += $(GRADIENT_TESTS)
TESTS += $(GRADIENT_TESTS)

check_PROGRAMS += examples/tape
examples_tape_LDADD = libviewfold.la
TESTS += tests/ops/gradients/tape.sh
EXTRA_DIST += tests/ops/gradients/tape.sh
