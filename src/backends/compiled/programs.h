/* The programs that a device has compiled. Each is compiled at its first use, and kept. */
#ifndef VF_BACKENDS_COMPILED_PROGRAMS_H
#define VF_BACKENDS_COMPILED_PROGRAMS_H

#include "backends/compiled/source.h"
#include "backends/device/device.h"
#include "core/error.h"

/* It never changes once it is in the device's list. */
typedef struct vf_program {
  struct vf_program *next;
  vf_recipe recipe;
  void *handle;
  int64_t group_size;             /* a power of two */
  char failure[VF_MESSAGE_BYTES]; /* the compiler's complaint; empty if there is a handle */
  char text[];
} vf_program;

/* Halves `most`, a power of two, until it is 1 or no more than `limit`. */
static inline int64_t vf_power_of_two_within(uint64_t limit, int64_t most) {
  while (most > 1 && (uint64_t)most > limit) most /= 2;
  return most;
}

/* Finds the program, or compiles and adds it. One that does not compile is kept too, with its
 * `failure` set, so that it is not tried again. */
vf_status vf_find_program(const vf_program **result, vf_device *device, const vf_recipe *recipe);

void vf_free_programs(vf_device *device);

#endif
