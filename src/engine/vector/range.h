/* Noticing that arithmetic overflowed or underflowed. The processor's flags tell that from an
 * infinity or NaN in the input, at no cost per element. They are per thread. */
#ifndef VF_ENGINE_VECTOR_RANGE_H
#define VF_ENGINE_VECTOR_RANGE_H

#include <fenv.h>
#include <stdbool.h>

#include "core/cpu.h"

typedef struct vf_range_watch {
  bool active;
  bool left_range; /* since vf_stayed_in_range was last asked */
  int raised;      /* by the caller, and so put back afterwards */
  fexcept_t saved;
} vf_range_watch;

static inline void vf_start_watching(vf_range_watch *watch, bool active) {
  watch->active = active;
  watch->left_range = false;
  watch->raised = active ? fetestexcept(VF_RANGE_FLAGS) : 0;
  if (!watch->raised) return;
  (void)fegetexceptflag(&watch->saved, watch->raised);
  (void)feclearexcept(watch->raised);
}

static inline void vf_stop_watching(const vf_range_watch *watch) {
  if (watch->raised) (void)fesetexceptflag(&watch->saved, watch->raised);
}

/* Lowers the flags, and says whether one was up. */
static inline bool vf_lower_flags(const vf_range_watch *watch) {
  const int raised = watch->active ? fetestexcept(VF_RANGE_FLAGS) : 0;
  if (raised) (void)feclearexcept(raised);
  return raised;
}

static inline bool vf_stayed_in_range(vf_range_watch *watch) {
  const bool left = vf_lower_flags(watch) || watch->left_range;
  watch->left_range = false;
  return !left;
}

#endif
