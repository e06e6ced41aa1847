/* A plain evaluator of formulas in postfix, in which every value is a whole array of doubles.
 *
 * A kernel rounds otherwise, and a comparison or a cancellation can magnify that without bound. So
 * the evaluator can also run with noise of a few epsilons on each inexact step. How far that moves
 * a result is the measure of how closely a kernel must match it.
 *
 * Each value also carries its derivative by one element of one input, which is differentiation in
 * forward mode. It shares no rule with the generator's reverse mode. */
#ifndef VF_TESTS_FORMULAS_EVALUATOR_H
#define VF_TESTS_FORMULAS_EVALUATOR_H

#include "support.h"

#define MOST_ELEMENTS 2048
#define MOST_NAMES 24

typedef struct value {
  uint64_t hash; /* of its expression, so that equal expressions get equal noise */
  double items[MOST_ELEMENTS];
  double slopes[MOST_ELEMENTS];
  double bounds[MOST_ELEMENTS]; /* each slope again, with the magnitude of every term */
} value;

typedef struct evaluator {
  int64_t count, lanes;
  int64_t lane_of[MOST_ELEMENTS], index_of[MOST_ELEMENTS];
  vf_dtype dtype;
  int noise;      /* 0 for none. The runs 1 and 2 have opposite noise, as have 3 and 4, and so on */
  bool unlimited; /* float32 has the range of float64, as a gradient's arithmetic does */
  bool has_wrapped; /* an integer or a product left its range, so the results mean nothing */
  int name_count;
  char names[MOST_NAMES][16];
  value values[MOST_NAMES];
} evaluator;

/* The value of a name, which is added if it is new. */
value *variable(evaluator *e, const char *name);

/* ":name" in the text assigns the value on top of the stack. */
void evaluate(evaluator *e, const char *postfix);

#endif
