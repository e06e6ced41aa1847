#include <viewfold/detail/prepared.h>

#include "core/memory.h"
#include "engine/execute.h"
#include "engine/request.h"
#include "engine/vector/small.h"

/* The plan's tensors are gone once the call is prepared. The block reads only its arguments. */
struct vf_prepared_call {
  vf_small_call small;
  vf_plan plan;
  char room[VF_SMALL_ROOM_BYTES + VF_ALIGNMENT];
};

/* The items of such an argument belong to the caller. */
static bool takes_a_list(const vf_op *op) {
  for (int i = 0; i < op->info.param_count; i++) {
    const vf_type type = op->params[i].info.type;
    if (type == VF_TYPE_INTS || type == VF_TYPE_FLOATS) return true;
  }
  return false;
}

/* Whether the call reads its integers, before or after the kernel, to see that they fit. */
static bool checks_integers(const vf_plan *plan) {
  for (int i = 0; i < plan->operand_count; i++)
    if (vf_needs_integer_check(plan, i)) return true;
  return vf_may_not_hold(plan->results[0].dtype, &plan->results[0]);
}

static bool prepare(vf_prepared_call *call, const vf_request *request, vf_tensor *result) {
  vf_plan *plan = &call->plan;
  vf_small_call *small = &call->small;
  small->room = vf_align_pointer(call->room);
  small->room_bytes = VF_SMALL_ROOM_BYTES;
  return vf_plan_request(plan, request) == VF_OK && vf_has_vectors(plan) &&
         !plan->results[0].shape_of && !checks_integers(plan) &&
         vf_find_small_block(small, plan, vf_kernel_to_run(plan->kernel, plan), &result) &&
         !small->probes && small->used <= small->room_bytes;
}

vf_prepared_call *vf_prepare_call(const vf_op *op, const vf_tensor *self, const vf_value *args,
                                  vf_tensor *result) {
  if (op->axes || takes_a_list(op) || result->numel == 0) return NULL;
  vf_prepared_call *call = vf_allocate(sizeof *call);
  if (call && prepare(call, &(vf_request){op, self, args, NULL, false, 0}, result)) return call;
  vf_free(call);
  return NULL;
}

bool vf_run_prepared(vf_prepared_call *call, char *const *operands, char *result) {
  vf_small_call *small = &call->small;
  const int count = call->plan.operand_count;
  for (int s = 0; s < count; s++) small->block.ports[s].data = operands[s];
  *(small->buffered ? &small->results[0] : &small->block.ports[count].data) = result;
  return vf_run_small_block(small, &call->plan);
}

void vf_free_prepared(vf_prepared_call *call) { vf_free(call); }
