/* The lane kernels of the gradients of the order statistics. Each runs its op's own kernel again to
 * learn which elements were chosen, and gives grad to those. */
#include <math.h>
#include <viewfold/gradients_kernels.h>
#include <viewfold/isa.h>
#include <viewfold/ordering_kernels.h>

#include "integers.h"
#include "ordering/quantile.h"

/* The order of a sort, in which NaN is the largest. */
static inline bool sorts_before(double a, double b) { return a < b || (isnan(b) && !isnan(a)); }

#define TYPED(name) VF_JOIN(name, DTYPE)

#define DTYPE float32
#define ELEMENT float
#include "gradients/typed_ordering.h"

#define DTYPE float64
#define ELEMENT double
#include "gradients/typed_ordering.h"
