#include "graph.h"

#include <pthread.h>
#include <stdio.h>

#include "layers.h"

/* One member of each block, as a tensor with an axis for the member's own elements. */
static struct rt_tensor member_of(const struct rt_tensor *blocks, enum rt_type type, size_t offset,
                                  int64_t count) {
  return (struct rt_tensor){type,
                            {count, blocks->ne[0], blocks->ne[1], 1},
                            {rt_type_size(type), blocks->nb[0], blocks->nb[1], 0},
                            (char *)blocks->data + offset};
}

static nn_status quantize(nn_context *context, struct rt_tensor *blocks,
                          const struct rt_tensor *matrix) {
  struct rt_tensor values = member_of(blocks, RT_I8, offsetof(struct rt_block, values), RT_BLOCK);
  struct rt_tensor scales = member_of(blocks, RT_F16, offsetof(struct rt_block, scale), 1);
  struct rt_tensor in_blocks;
  const nn_status status = nn_unflatten(context, &in_blocks, matrix, -1, NN_INTS(-1, RT_BLOCK));
  return status != NN_OK ? status : nn_quantize(context, &values, &scales, &in_blocks, -1);
}

static nn_status compute_part(nn_context *context, const struct rt_node *node) {
  const struct rt_tensor *x = node->inputs[0], *other = node->inputs[1];
  switch (node->op) {
  case RT_RMS_NORM: return nn_rms_norm(context, node->output, x, -1, other, 1e-6);
  case RT_QUANTIZE: return quantize(context, node->output, x);
  default: return nn_cross_entropy(context, node->output, x, -1, other);
  }
}

struct worker {
  pthread_t thread;
  const struct rt_node *node;
  nn_context context;
  nn_status status;
};

static void *work(void *argument) {
  struct worker *worker = argument;
  worker->status = compute_part(&worker->context, worker->node);
  return NULL;
}

/* A real runtime would keep its threads, and have them wait for each other after each node. A part
 * that gets no thread runs on this one. */
static bool compute_node(const struct rt_node *node, int threads) {
  struct worker workers[RT_MAX_THREADS];
  bool started[RT_MAX_THREADS];
  for (int i = 0; i < threads; i++) {
    workers[i] = (struct worker){.node = node, .context = {.part = i, .parts = threads}};
    started[i] = pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0;
    if (!started[i]) work(&workers[i]);
  }
  const char *message = NULL;
  for (int i = 0; i < threads; i++) {
    if (started[i]) pthread_join(workers[i].thread, NULL);
    if (workers[i].status != NN_OK) message = workers[i].context.message;
  }
  if (message) (void)fprintf(stderr, "%s\n", message);
  return !message;
}

bool rt_compute(const struct rt_node *nodes, int count, int threads) {
  for (int i = 0; i < count; i++)
    if (!compute_node(&nodes[i], threads < RT_MAX_THREADS ? threads : RT_MAX_THREADS)) return false;
  return true;
}
