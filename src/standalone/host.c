/* What takes the place of src/core/library. */
#include "standalone/host.h"

#include <stdio.h>
#include <string.h>
#include <viewfold/runtime.h>

#include "core/cpu.h"
#include "core/error.h"
#include "core/memory.h"
#include "core/parallel.h"

_Static_assert((int)PREFIX_ERR_BACKEND == (int)VF_ERR_BACKEND &&
                   (int)PREFIX_FLOAT64 == (int)VF_FLOAT64 &&
                   (int)PREFIX_SCALAR_FLOAT == (int)VF_SCALAR_FLOAT,
               "the module's enums are converted by a cast");

/* NULL outside a call. Nothing else outlasts a function, so threads share no state. */
static _Thread_local vf_host *current;

vf_host *vf_current_host(void) { return current; }

/* NOLINTNEXTLINE(misc-no-recursion) */
void vf_probe_stack(int64_t bytes) {
  volatile char frame[2048];
  volatile size_t bottom = 0; /* with a constant index, clang would keep one byte of the array */
  frame[bottom] = 0;
  if (bytes > 0) vf_probe_stack(bytes - (int64_t)sizeof frame);
  (void)frame[bottom]; /* so that the call cannot reuse this frame */
}

void vf_enter(vf_host *host, prefix_context *context, const vf_op *op) {
  if (!context) {
    context = &host->no_context;
    memset(context, 0, offsetof(prefix_context, message) + 1);
  }
  host->outer = current;
  host->op = op;
  host->context = context;
  host->part = context->part;
  host->parts = context->parts == 0 ? 1 : context->parts;
  host->scratch_used = host->messages = 0;
  host->shapes_only = false;
  host->rooms_used = host->lists_used = 0;
  current = host;
}

prefix_status vf_leave(vf_status status) {
  status = vf_blame(current->op->info.name, vf_explain(status, 0));
  current = current->outer;
  return (prefix_status)status;
}

int vf_isa(void) { return vf_best_isa(); }

bool vf_keeps_range_flags(void) { return VF_RANGE_FLAGS != 0; }

/* ---- Messages ---- */

const char *vf_last_error(void) { return current ? current->context->message : ""; }

unsigned vf_message_serial(void) { return current->messages; }

/* On a thread that a kernel started, the message has nowhere to go. */
void vf_set_message_v(const char *format, va_list arguments) {
  if (!current) return;
  char fresh[sizeof current->context->message] = "";
  (void)vsnprintf(fresh, sizeof fresh, format, arguments);
  memcpy(current->context->message, fresh, sizeof fresh);
  current->messages++;
}

/* ---- Memory ---- */

/* Precedes each block of the scratch, which is a stack. */
typedef struct header {
  size_t used_before, used_after;
} header;

/* The aligned address of `bytes` bytes that lie above the first `*used`, which grows by them. */
static void *take_scratch(size_t *used, size_t bytes) {
  prefix_context *context = current->context;
  const size_t start = *used + (-((uintptr_t)context->scratch + *used) & (VF_ALIGNMENT - 1));
  if (context->scratch && start <= context->scratch_bytes &&
      bytes <= context->scratch_bytes - start) {
    *used = start + bytes;
    return (char *)context->scratch + start;
  }
  const size_t before = *used + 2 * (size_t)VF_ALIGNMENT;
  context->scratch_wanted = bytes < SIZE_MAX - before ? before + bytes : SIZE_MAX;
  vf_set_message("it needs at least %zu bytes of scratch, but has %zu", context->scratch_wanted,
                 context->scratch ? context->scratch_bytes : 0);
  return NULL;
}

bool vf_has_custom_allocator(void) { return true; }

void *vf_allocate(size_t bytes) {
  const size_t before = current->scratch_used;
  header *block =
      take_scratch(&current->scratch_used, bytes > PTRDIFF_MAX ? bytes : sizeof *block + bytes);
  if (!block) return NULL;
  *block = (header){before, current->scratch_used};
  return block + 1;
}

/* Only the newest block is used again. The others last until the call ends. */
void vf_free(const void *memory) {
  if (!memory) return;
  const header *block = (const header *)memory - 1;
  if (block->used_after == current->scratch_used) current->scratch_used = block->used_before;
}

void *vf_scratch(vf_call *call, size_t bytes) {
  if (!current) return NULL;
  size_t used = current->scratch_used + call->scratch_used;
  void *memory = take_scratch(&used, bytes);
  call->scratch_used = used - current->scratch_used;
  return memory;
}

void vf_free_scratch(vf_call *call, bool keep_largest) {
  (void)keep_largest;
  call->scratch_used = 0;
}

/* ---- Parts ---- */

vf_status vf_check_part(void) {
  if (current->part >= 0 && current->part < current->parts) return VF_OK;
  return vf_error(VF_ERR_ARGUMENT, "there is no part %d of %d", current->part, current->parts);
}

bool vf_work_alone(void) {
  current->parts = 1;
  return current->part == 0;
}

int vf_threads(void) { return current->parts; }

/* The caller's threads are running already, so even a little work is shared. */
int vf_team_size(int64_t count, int64_t work) {
  (void)work;
  return (int)vf_clamped(count, 1, vf_threads());
}

/* Runs this part's share of the op's tasks. It runs all of any other loop, such as one within a
 * task, or one that copies an operand into this part's scratch. */
vf_status vf_parallel(const char *name, int64_t count, int64_t work, vf_range_fn *run, void *job) {
  (void)work;
  vf_call call = {.name = name};
  const int part = current->part, parts = current->parts;
  if (parts == 1) return run(&call, job, 0, count);
  const bool is_shared = name == current->op->info.name;
  const int64_t first = is_shared ? vf_share(count, parts, part) : 0;
  const int64_t last = is_shared ? vf_share(count, parts, part + 1) : count;
  current->part = 0;
  current->parts = 1;
  const vf_status status = first < last ? run(&call, job, first, last) : VF_OK;
  current->part = part;
  current->parts = parts;
  return status;
}
