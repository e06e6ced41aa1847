check_PROGRAMS += tests/ops/gradients/test_gradients
TESTS += tests/ops/gradients/test_gradients

check_PROGRAMS += examples/tape
examples_tape_LDADD = libviewfold.la
TESTS += tests/ops/gradients/tape.sh
EXTRA_DIST += tests/ops/gradients/tape.sh
