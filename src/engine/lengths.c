/* The steps of a plan that concern the length of a lane. */
#include <inttypes.h>
#include <string.h>

#include "core/text.h"
#include "engine/plan.h"

vf_status vf_plan_refuse_empty(const vf_plan *plan) {
  if (plan->n > 0) return VF_OK;
  return vf_error(VF_ERR_SHAPE,
                  "dim names an empty axis of shape %s, but the op needs at least one element",
                  vf_show_ints(vf_items_of(&plan->input)).text);
}

vf_status vf_check_at_most(const char *name, int64_t value, int64_t limit, const char *spelling) {
  if (limit == VF_NO_INTEGER)
    return vf_error(VF_ERR_ARGUMENT, "the limit of %s, %s, overflows or divides by zero", name,
                    spelling);
  if (value <= limit) return VF_OK;
  return vf_error(VF_ERR_ARGUMENT, "%s is %" PRId64 ", but must be at most %s, %" PRId64, name,
                  value, strcmp(spelling, "size") == 0 ? "the axis's size" : spelling, limit);
}

/* Whether the results can be counted is checked where they are made. */
vf_status vf_plan_length(vf_plan *plan, int64_t length, const char *spelling) {
  if (length == VF_NO_INTEGER)
    return vf_error(VF_ERR_ARGUMENT, "%s gives no valid length: it overflows or divides by zero",
                    spelling);
  plan->resized = true;
  plan->length = vf_greater(length, 0);
  return VF_OK;
}

static bool are_integers(int64_t a, int64_t b) { return a != VF_NO_INTEGER && b != VF_NO_INTEGER; }

int64_t vf_integer_plus(int64_t a, int64_t b) {
  int64_t sum;
  return are_integers(a, b) && vf_checked_add(&sum, a, b) ? sum : VF_NO_INTEGER;
}

int64_t vf_integer_minus(int64_t a, int64_t b) {
  return are_integers(a, b) ? vf_integer_plus(a, -b) : VF_NO_INTEGER;
}

int64_t vf_integer_times(int64_t a, int64_t b) {
  int64_t product;
  return are_integers(a, b) && vf_checked_mul(&product, a, b) ? product : VF_NO_INTEGER;
}

int64_t vf_integer_modulo(int64_t a, int64_t b) {
  if (!are_integers(a, b) || b == 0) return VF_NO_INTEGER;
  return a % b + (a % b != 0 && (a < 0) != (b < 0) ? b : 0);
}

int64_t vf_integer_over(int64_t a, int64_t b) {
  if (!are_integers(a, b) || b == 0) return VF_NO_INTEGER;
  return a / b - (a % b != 0 && (a < 0) != (b < 0));
}
