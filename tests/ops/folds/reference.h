/* Slow and obvious twins of the stock folds and scans, in long double. */
#ifndef VF_TESTS_FOLDS_REFERENCE_H
#define VF_TESTS_FOLDS_REFERENCE_H

#include "exact.h"

typedef struct lane {
  const number *x;
  const number *others[2]; /* the lanes of the tensor arguments; NULL for one that is absent */
  int64_t n;
  int64_t at;          /* the element that an op which MAPS is asked about */
  vf_dtype dtype;      /* of the op's first result */
  double real;         /* the float argument; NaN if it is absent */
  int64_t integers[2]; /* the int arguments */
} lane;

/* An op's results for one lane. Rounding may move the first by a few epsilons of `scale`. */
typedef struct answer {
  number results[2];
  number scale;
} answer;

typedef enum dtype_rule { SAME, WIDENED, FLOATED, TRUTH, POSITION } dtype_rule;

typedef enum form {
  REDUCES, /* one answer for the lane */
  SCANS,   /* one for each of its prefixes */
  MAPS     /* one for each element */
} form;

typedef struct twin {
  const char *name;
  answer (*answer)(lane l);
  dtype_rule rule;
  form form;
  bool refuses_empty;
  int64_t most; /* elements in a test case */
} twin;

extern const twin twins[];
extern const int twin_count;

vf_dtype dtype_by_rule(dtype_rule rule, vf_dtype input);

#endif
