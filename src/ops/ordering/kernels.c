/* The lane kernels of the order statistics. */
#include <math.h>
#include <viewfold/isa.h>
#include <viewfold/ordering_kernels.h>

#include "integers.h"
#include "ordering/quantile.h"
#include "ordering/routines.h"

/* Starting from the nearer end keeps the result between the two. If the distance overflows or is
 * infinite, a weighted sum gives the finite answer or that infinity. */
static double interpolate(double low, double high, double fraction) {
  const double distance = high - low;
  if (isinf(distance)) return low * (1 - fraction) + high * fraction;
  return fraction < 0.5 ? low + distance * fraction : high - distance * (1 - fraction);
}

/* The mean of the two, rounded once. */
static double midpoint(double low, double high) {
  return isinf(low + high) ? low / 2 + high / 2 : (low + high) / 2;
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
