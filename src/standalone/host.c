/* These take the place of the library's functions of the same names. */
#include "standalone/host.h"

#include <stdio.h>
#include <string.h>
#include <viewfold/runtime.h>

#include "core/cpu.h"
#include "core/memory.h"
#include "core/parallel.h"

_Static_assert((int)PREFIX_ERR_BACKEND == (int)VF_ERR_BACKEND &&
                   (int)PREFIX_FLOAT64 == (int)VF_FLOAT64 &&
                   (int)PREFIX_SCALAR_FLOAT == (int)VF_SCALAR_FLOAT,
               "the module's enums are converted by a cast");

vf_call *vf_enter(vf_host *host, prefix_context *context, const vf_op *op) {
  if (!context) {
    context = &host->no_context;
    memset(context, 0, offsetof(prefix_context, message) + 1);
  }
  host->call = (vf_call){.name = op->info.name, .host = host};
  host->op = op;
  host->context = context;
  host->part = context->part;
  host->parts = context->parts == 0 ? 1 : context->parts;
  host->scratch_used = host->messages = 0;
  host->shapes_only = false;
  host->slots_used = host->lists_used = 0;
  return &host->call;
}

prefix_status vf_leave(vf_status status) {
  return (prefix_status)vf_blame(vf_current_call()->name, vf_explain(status, 0));
}

int vf_isa(void) { return vf_best_isa(); }

bool vf_keeps_range_flags(void) { return true; }

/* ---- Messages ---- */

const char *vf_last_error(void) { return vf_current_host()->context->message; }

unsigned vf_message_serial(void) { return vf_current_host()->messages; }

/* A kernel may pass NULL to vf_fail as its call, and then the message has nowhere to go. */
void vf_set_message_v(const char *format, va_list arguments) {
  if (!vf_current_call()) return;
  vf_host *host = vf_current_host();
  char fresh[sizeof host->context->message] = "";
  (void)vsnprintf(fresh, sizeof fresh, format, arguments);
  memcpy(host->context->message, fresh, sizeof fresh);
  host->messages++;
}

/* ---- Memory ---- */

/* Precedes each block of the scratch, which is a stack. */
typedef struct header {
  size_t used_before, used_after;
} header;

/* The aligned address of `bytes` bytes that lie above the first `*used`, which grows by them. */
static void *take_scratch(size_t *used, size_t bytes) {
  prefix_context *context = vf_current_host()->context;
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

void *vf_allocate(size_t bytes) {
  vf_host *host = vf_current_host();
  const size_t before = host->scratch_used;
  header *block =
      take_scratch(&host->scratch_used, bytes > PTRDIFF_MAX ? bytes : sizeof *block + bytes);
  if (!block) return NULL;
  *block = (header){before, host->scratch_used};
  return block + 1;
}

/* Only the newest block is used again. The others last until the call ends. */
void vf_free(const void *memory) {
  if (!memory) return;
  vf_host *host = vf_current_host();
  const header *block = (const header *)memory - 1;
  if (block->used_after == host->scratch_used) host->scratch_used = block->used_before;
}

void *vf_scratch(vf_call *call, size_t bytes) {
  size_t used = call->host->scratch_used + call->scratch_used;
  void *memory = take_scratch(&used, bytes);
  call->scratch_used = used - call->host->scratch_used;
  return memory;
}

void vf_free_scratch(vf_call *call, bool keep_largest) {
  (void)keep_largest;
  call->scratch_used = 0;
}

/* ---- Parts ---- */

vf_status vf_check_part(void) {
  const vf_host *host = vf_current_host();
  if (host->part >= 0 && host->part < host->parts) return VF_OK;
  return vf_error(VF_ERR_ARGUMENT, "there is no part %d of %d", host->part, host->parts);
}

bool vf_work_alone(void) {
  vf_host *host = vf_current_host();
  host->parts = 1;
  return host->part == 0;
}

int vf_threads(void) { return vf_current_host()->parts; }

/* The caller's threads are running already, so even a little work is shared. */
int vf_team_size(int64_t count, int64_t work) {
  (void)work;
  return (int)vf_clamped(count, 1, vf_threads());
}

/* Runs this part's share of the tasks. A parallel loop within a task is not shared again. */
vf_status vf_parallel(const char *name, int64_t count, int64_t work, vf_range_fn *run, void *job) {
  (void)name, (void)work;
  vf_host *host = vf_current_host();
  const int part = host->part, parts = host->parts;
  if (parts == 1) return run(&host->call, job, 0, count);
  const int64_t first = vf_share(count, parts, part), last = vf_share(count, parts, part + 1);
  host->part = 0;
  host->parts = 1;
  const vf_status status = first < last ? run(&host->call, job, first, last) : VF_OK;
  host->part = part;
  host->parts = parts;
  return status;
}
