#include "lazy.h"

#include <stdlib.h>
#include <string.h>

#include "program.h"

typedef struct region {
  memory *memory;
  vf_dtype dtype;
  vf_geometry g;
} region;

/* A program, or else a copy. */
typedef struct step {
  struct step *next;
  program *program;
  region target, source;
} step;

/* ---- The queue ---- */

static vf_status record(vf_call *call, lazy_device *device, const step *work) {
  step *added = malloc(sizeof *added);
  if (!added) return vf_fail(call, VF_ERR_NOMEM, "there is no room for more work");
  *added = *work;
  *(device->first ? &device->last->next : &device->first) = added;
  device->last = added;
  return VF_OK;
}

static vf_status borrow(vf_tensor **result, vf_slot *slot, const region *r) {
  char *first = (char *)r->memory->data + (size_t)r->g.offset * vf_dtype_size(r->dtype);
  return vf_borrow(result, slot, r->dtype, vf_ints_of(r->g.sizes, r->g.rank),
                   vf_ints_of(r->g.strides, r->g.rank), first, false);
}

static vf_status run_copy(const step *copy) {
  vf_slot slots[2];
  vf_tensor *target, *source;
  VF_TRY(borrow(&target, &slots[0], &copy->target));
  VF_TRY(borrow(&source, &slots[1], &copy->source));
  return vf_copy_(target, source);
}

static void drop_first(lazy_device *device) {
  step *first = device->first;
  device->first = first->next;
  free(first->program);
  free(first);
}

static void free_unused(lazy_device *device) {
  while (device->unused) {
    memory *next = device->unused->next;
    free(device->unused);
    device->unused = next;
  }
}

/* A bad subscript reads nothing outside its tensor, so the work goes on. The first failure is
 * reported here, since the call that caused it has long returned. */
static vf_status flush(vf_call *call, void *context) {
  lazy_device *device = context;
  vf_status failure = VF_OK;
  const char *culprit = NULL;
  for (const step *s; (s = device->first); drop_first(device)) {
    const vf_status status = s->program ? run_program(s->program) : run_copy(s);
    if (failure != VF_OK || status == VF_OK) continue;
    failure = status;
    culprit = s->program ? s->program->name : "a copy";
  }
  free_unused(device);
  if (failure == VF_OK) return VF_OK;
  return vf_fail(call, failure, "an earlier call of %s %s", culprit,
                 failure == VF_ERR_INDEX ? "had a position outside its axis" : "failed");
}

static void destroy(void *context) {
  lazy_device *device = context;
  while (device->first) drop_first(device);
  free_unused(device);
}

/* ---- Copies: none has to wait, and so none leaves the device ---- */

/* All of a buffer, or the elements at `g` in it. */
static region region_of(const vf_buffer *buffer, const vf_geometry *g) {
  region r = {buffer->handle, buffer->dtype, g ? *g : (vf_geometry){.rank = buffer->rank}};
  for (int64_t axis = buffer->rank - 1, stride = 1; !g && axis >= 0; stride *= r.g.sizes[axis--]) {
    r.g.sizes[axis] = buffer->sizes[axis];
    r.g.strides[axis] = stride;
  }
  return r;
}

static vf_status copy(vf_call *call, void *context, const vf_buffer *target,
                      const vf_buffer *source) {
  return record(call, context,
                &(step){.target = region_of(target, vf_buffer_geometry(target)),
                        .source = region_of(source, vf_buffer_geometry(source))});
}

static vf_status gather(vf_call *call, void *context, const vf_buffer *view, const vf_buffer *base,
                        const vf_geometry *g) {
  return record(call, context,
                &(step){.target = region_of(view, NULL), .source = region_of(base, g)});
}

static vf_status scatter(vf_call *call, void *context, const vf_buffer *view, const vf_buffer *base,
                         const vf_geometry *g) {
  return record(call, context,
                &(step){.target = region_of(base, g), .source = region_of(view, NULL)});
}

/* ---- Buffers ---- */

static memory *new_memory(size_t bytes) {
  memory *made = malloc(sizeof *made + bytes);
  if (made) made->bytes = bytes;
  return made;
}

static vf_status allocate(vf_call *call, void *context, void **handle, size_t bytes) {
  (void)context;
  *handle = new_memory(bytes);
  return *handle ? VF_OK : vf_fail(call, VF_ERR_NOMEM, "there is no room for %zu bytes", bytes);
}

static void release(void *context, void *handle) {
  lazy_device *device = context;
  ((memory *)handle)->next = device->unused;
  device->unused = handle;
}

static region bytes_in(memory *m, size_t offset, size_t bytes) {
  return (region){
      m,
      VF_UINT8,
      {.rank = 1, .offset = (int64_t)offset, .sizes = {(int64_t)bytes}, .strides = {1}}};
}

/* Earlier work may still read what this replaces, so it waits its turn, in a buffer of its own. */
static vf_status upload(vf_call *call, void *context, void *handle, size_t offset, const void *data,
                        size_t bytes) {
  memory *waiting = new_memory(bytes);
  if (!waiting) return vf_fail(call, VF_ERR_NOMEM, "there is no room for %zu bytes", bytes);
  memcpy(waiting->data, data, bytes);
  release(context, waiting);
  ((lazy_device *)context)->uploaded += bytes;
  return record(
      call, context,
      &(step){.target = bytes_in(handle, offset, bytes), .source = bytes_in(waiting, 0, bytes)});
}

static vf_status download(vf_call *call, void *context, void *handle, size_t offset, void *data,
                          size_t bytes) {
  VF_TRY(flush(call, context));
  memcpy(data, (char *)((memory *)handle)->data + offset, bytes);
  ((lazy_device *)context)->downloaded += bytes;
  return VF_OK;
}

/* ---- All ops ---- */

/* An op with a handwritten kernel could be told by vf_op_describe(op->op)->name. */
static vf_status run(vf_call *call, void *context, const vf_op_run *op) {
  if (!op->formula) return vf_decline(call);
  program *lowered;
  VF_TRY(lower(&lowered, call, op));
  const vf_status status = record(call, context, &(step){.program = lowered});
  if (status != VF_OK) free(lowered);
  return status;
}

vf_backend_table lazy_table(lazy_device *device) {
  *device = (lazy_device){0};
  return (vf_backend_table){.size = sizeof(vf_backend_table),
                            .name = "lazy",
                            .context = device,
                            .allocate = allocate,
                            .free = release,
                            .upload = upload,
                            .download = download,
                            .gather = gather,
                            .scatter = scatter,
                            .sync = flush,
                            .destroy = destroy,
                            .has_float64 = true,
                            .copy = copy,
                            .run = run};
}
