/* Finding room for the values that a kernel keeps from one pass to a later one. Where there is
 * none, its loops compute them again, with the same bits. */
#ifndef VF_ENGINE_VECTOR_KEPT_H
#define VF_ENGINE_VECTOR_KEPT_H

#include "engine/vector/schedule.h"

/* Sets the schedule's homes, once its tiles are cut. Gives the lanes that a tile may have for that,
 * which are fewer than now if the stack would not hold their kept values. `lane_bytes` is what each
 * lane takes of the stack besides. */
VF_INTERNAL int64_t vf_find_homes(vf_schedule *schedule, int64_t lane_bytes);

#endif
