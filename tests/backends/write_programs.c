/* Writes the program of every stock op, for each of its kernels that invented calls reach, into the
 * working folder. It is a back end whose compiler only saves the text, and which runs nothing. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <viewfold/detail/check.h>
#include <viewfold/engine.h>
#include <viewfold/viewfold.h>

#define CALLS 12

typedef struct writer {
  const char *op;
  int count;
} writer;

static vf_status allocate(vf_call *call, void *context, void **handle, size_t bytes) {
  (void)call, (void)context;
  return (*handle = calloc(bytes, 1)) ? VF_OK : VF_ERR_NOMEM;
}

static void release(void *context, void *handle) {
  (void)context;
  free(handle);
}

static vf_status upload(vf_call *call, void *context, void *handle, size_t offset, const void *data,
                        size_t bytes) {
  (void)call, (void)context;
  memcpy((char *)handle + offset, data, bytes);
  return VF_OK;
}

static vf_status download(vf_call *call, void *context, void *handle, size_t offset, void *data,
                          size_t bytes) {
  (void)call, (void)context;
  memcpy(data, (char *)handle + offset, bytes);
  return VF_OK;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the table fixes the type. */
static vf_status compile(vf_call *call, void *context, void **program, size_t *group_size,
                         const char *source) {
  (void)group_size;
  writer *w = context;
  char name[128];
  (void)snprintf(name, sizeof name, w->count < 0 ? "%s.cu" : "%s.%d.cu", w->op, w->count);
  w->count++;
  FILE *file = fopen(name, "w");
  const bool written = file && fputs(source, file) >= 0;
  *program = NULL;
  if (file && fclose(file) == 0 && written) return VF_OK;
  return vf_fail(call, VF_ERR_BACKEND, "cannot write %s", name);
}

static vf_status launch(vf_call *call, void *context, const vf_launch *ignored) {
  (void)call, (void)context, (void)ignored;
  return VF_OK;
}

static void must(vf_status status) {
  if (status == VF_OK) return;
  (void)fprintf(stderr, "%s\n", vf_last_error());
  exit(EXIT_FAILURE);
}

static void call_on(vf_backend *backend, const vf_op *op, uint64_t seed) {
  vf_sample sample;
  vf_value args[VF_MAX_PARAMS];
  vf_tensor *moved[1 + VF_MAX_PARAMS] = {NULL}, *results[VF_MAX_RESULTS] = {NULL};
  must(vf_engine_sample(&sample, op, seed, false));
  must(vf_to_backend(&moved[0], sample.self, backend));
  for (int i = 0; i < op->info.param_count; i++) {
    args[i] = sample.args[i];
    if (op->params[i].info.type != VF_TYPE_TENSOR || !args[i].tensor) continue;
    must(vf_to_backend(&moved[1 + i], args[i].tensor, backend));
    args[i].tensor = moved[1 + i];
  }
  must(vf_op_call(op, results, moved[0], args));
  for (int i = 0; i < VF_MAX_RESULTS; i++) vf_release(results[i]);
  for (int i = 0; i <= VF_MAX_PARAMS; i++) vf_release(moved[i]);
  vf_engine_release_sample(&sample);
}

/* Its program is special to its dtype and its layout. */
static void call_large_neg(vf_backend *backend) {
  vf_tensor *x, *result;
  must(vf_empty_on(&x, backend, VF_FLOAT32, VF_INTS(512, 512)));
  must(vf_neg(&result, x));
  vf_release(result);
  vf_release(x);
}

int main(void) {
  writer w = {NULL, 0};
  const vf_backend_table table = {.size = sizeof table,
                                  .name = "writer",
                                  .context = &w,
                                  .allocate = allocate,
                                  .free = release,
                                  .upload = upload,
                                  .download = download,
                                  .strided = true,
                                  .compile = compile,
                                  .launch = launch,
                                  .free_program = release,
                                  .group_size = 1024,
                                  .local_bytes = (size_t)48 << 10,
                                  .has_float64 = true};
  vf_backend *backend;
  const vf_module *module;
  must(vf_backend_new(&backend, &table));
  for (int m = 0; (module = vf_stock_module(m)); m++) {
    for (int i = 0; i < module->op_count; i++) {
      const vf_op *op = module->ops[i];
      w = (writer){op->info.name, 0};
      for (uint64_t seed = 0; op->device_code && seed < CALLS; seed++) call_on(backend, op, seed);
    }
  }
  w = (writer){"contiguous_neg", -1};
  call_large_neg(backend);
  vf_backend_release(backend);
  return EXIT_SUCCESS;
}
