/* Noticing that arithmetic overflowed or underflowed. The processor's flags tell that from an
 * infinity or NaN in the input, at no cost per element. They are per thread. */
#ifndef VF_ENGINE_FOLD_RANGE_H
#define VF_ENGINE_FOLD_RANGE_H

#include <fenv.h>
#include <stdbool.h>

#define VF_RANGE_FLAGS (FE_OVERFLOW | FE_UNDERFLOW)

typedef struct vf_range_watch {
  bool active;
  int raised; /* by the caller, and so put back afterwards */
  fexcept_t saved;
} vf_range_watch;

static inline void vf_start_watching(vf_range_watch *watch, bool active) {
  watch->active = active;
  watch->raised = active ? fetestexcept(VF_RANGE_FLAGS) : 0;
  if (!watch->raised) return;
  (void)fegetexceptflag(&watch->saved, watch->raised);
  (void)feclearexcept(watch->raised);
}

/* Ends the watch. */
static inline bool vf_stayed_in_range(const vf_range_watch *watch) {
  const bool left = watch->active && fetestexcept(VF_RANGE_FLAGS);
  if (watch->raised) (void)fesetexceptflag(&watch->saved, watch->raised);
  return !left;
}

#endif
