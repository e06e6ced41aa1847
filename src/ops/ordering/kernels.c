/* The lane kernels of the order statistics. */
#include <math.h>
#include <viewfold/isa.h>
#include <viewfold/ordering_kernels.h>

#include "integers.h"
#include "ordering/routines.h"

/* A place among sorted elements: `fraction` of the way from `rank` to the next. */
typedef struct position {
  int64_t rank;
  double fraction;
} position;

/* nanquantile has the same choices as quantile. */
static position locate_quantile(int64_t count, double q, int64_t interpolation) {
  const double exact = q * (double)(count - 1);
  const int64_t rank = (int64_t)exact;
  const double fraction = exact - (double)rank;
  switch (interpolation) {
  case VF_QUANTILE_INTERPOLATION_LOWER: return (position){rank, 0};
  case VF_QUANTILE_INTERPOLATION_HIGHER: return (position){rank + (fraction > 0), 0};
  case VF_QUANTILE_INTERPOLATION_NEAREST:
    return (position){rank + (fraction == 0.5 ? rank % 2 : fraction > 0.5), 0};
  case VF_QUANTILE_INTERPOLATION_MIDPOINT: return (position){rank, fraction > 0 ? 0.5 : 0};
  default: return (position){rank, fraction};
  }
}

/* Starting from the nearer end keeps the result between the two. If the distance overflows or is
 * infinite, a weighted sum gives the finite answer or that infinity. */
static double interpolate(double low, double high, double fraction) {
  const double distance = high - low;
  if (isinf(distance)) return low * (1 - fraction) + high * fraction;
  return fraction < 0.5 ? low + distance * fraction : high - distance * (1 - fraction);
}

#define TYPED(name) VF_JOIN(name, DTYPE)
#define ROUTINES vf_key_routines_for(sizeof(ELEMENT))

#define DTYPE int32
#define ELEMENT int32_t
#define IS_FLOAT 0
#define FLIP 0
#include "ordering/typed_kernels.h"

#define DTYPE int64
#define ELEMENT int64_t
#define IS_FLOAT 0
#define FLIP 0
#include "ordering/typed_kernels.h"

#define DTYPE uint64
#define ELEMENT uint64_t
#define IS_FLOAT 0
#define FLIP INT64_MIN
#include "ordering/typed_kernels.h"

#define DTYPE float32
#define ELEMENT float
#define IS_FLOAT 1
#define FLIP 0
#include "ordering/typed_kernels.h"

#define DTYPE float64
#define ELEMENT double
#define IS_FLOAT 1
#define FLIP 0
#include "ordering/typed_kernels.h"
