/* The order statistics, done slowly and plainly. */
#ifndef VF_TESTS_ORDERING_REFERENCE_H
#define VF_TESTS_ORDERING_REFERENCE_H

#include "support.h"

typedef enum statistic {
  MEDIAN,
  NANMEDIAN,
  KTHVALUE,
  MODE,
  QUANTILE,
  NANQUANTILE,
  SORT,
  ARGSORT,
  TOPK,
  STATISTIC_COUNT
} statistic;

/* One call. Each op reads the members that it has parameters for. */
typedef struct question {
  statistic op;
  bool flatten, keepdim, descending;
  int64_t dim, k;
  double q;
  const char *interpolation;
} question;

/* NULL for a result that the op does not have. */
typedef struct answer {
  vf_tensor *values, *indices;
} answer;

/* The length of the lanes that the question is about. */
int64_t lane_length(const vf_tensor *x, const question *asked);

/* For a question that has an answer. */
answer reference_answer(const vf_tensor *x, const question *asked);

#endif
