#!/bin/sh
# The generated suite finds each planted bug by the law that it breaks, and passes the sound ops.
set -eu
unset VIEWFOLD_TEST_SEED

# expect VERDICT TESTS [MESSAGE]
expect() {
  status=0
  output=$("${top_builddir:?}/tests/testkit/planted" "$2" 2>&1) || status=$?
  verdict=passes
  case $output in *SKIPPED*) verdict=skips ;; esac
  [ "$status" = 0 ] || verdict=fails
  case $verdict:$output in "$1":*RUN*"${3-}"*) return ;; esac
  printf '%s\nExpected that "%s" %s, with "%s".\n' "$output" "$2" "$1" "${3-}"
  exit 1
}

expect passes 'negate: *'
expect passes 'total: *'
expect passes 'tail: *'

expect fails 'negate_misreading: any strides' ') on other strides: in result 0, element '
expect passes 'negate_misreading: into out'
expect fails 'negate_miswriting: into out' ') into out: in result 0, element '
expect fails 'tail_forwards: any strides' 'tail_forwards('
expect fails 'tail_with_memory: replayed*' ') replayed: element '
expect fails 'tail_with_memory: any spelling*' ') with its axes spelled another way: '
expect fails 'tail_with_memory: any back end' ') on the back end packed: '
expect passes 'total_by_thread: any strides'
if [ -n "${OPENMP_CFLAGS-}" ]; then
  expect fails 'total_by_thread: any number*' ') on several threads: '
  expect fails 'total_regrouped: any number*' ') on several threads: '
fi

expect passes 'product_backward: *'
expect fails 'product_inflated_backward: finite*' ') against finite differences: element '
expect fails 'product_dividing_backward: finite*' 'nan, but the slope at 0 is '
expect fails 'peak_backward: finite*' ' of grad_self is '
expect fails 'ratio_backward: finite*' ' of grad_other is '
expect passes 'centred_backward_all: *'
expect passes 'quantized_backward: *'
expect passes 'leading_backward_all: *'
expect fails 'halves_backward_all: finite*' ' of grad_self is '
expect skips 'nowhere_backward: finite*' 'nowhere was finite and smooth at none of the invented calls'

expect skips 'fussy: any strides' 'fussy refused every invented call, as in: '
expect fails 'unwritten: any strides' 'this kernel is not written yet'
