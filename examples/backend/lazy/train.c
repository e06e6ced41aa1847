/* Trains a tiny language model on the host, and then on the lazy device with fallbacks forbidden.
 * Nothing comes back from there but each step's loss. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "lazy.h"
#include "network.h"

enum { VOCABULARY = 5, WIDTH = 8, TOKENS = 6, STEPS = 3 };

/* The table gives each token's vector and, transposed, the scores of the next token. */
typedef struct model {
  vf_tensor *table, *bias;
} model;

static void must(vf_status status) {
  if (status == VF_OK) return;
  (void)fprintf(stderr, "%s\n", vf_last_error());
  exit(EXIT_FAILURE);
}

#define RELEASE(...)                                                            \
  do {                                                                          \
    vf_tensor *const all[] = {__VA_ARGS__};                                     \
    for (size_t i = 0; i < sizeof all / sizeof all[0]; i++) vf_release(all[i]); \
  } while (0)

static vf_tensor *send(vf_backend *backend, vf_dtype dtype, vf_ints sizes, const void *elements) {
  vf_tensor *on_host, *sent;
  must(vf_from_array(&on_host, dtype, sizes, elements));
  must(vf_to_backend(&sent, on_host, backend));
  vf_release(on_host);
  return sent;
}

/* From the gradient of a view to that of its base. */
static vf_tensor *adjoint(const vf_tensor *view, const vf_tensor *base, const vf_tensor *grad) {
  vf_closure *closure;
  vf_tensor *result;
  must(vf_closure_of(&closure, view));
  must(vf_replay_adjoint(&result, closure, base, grad));
  vf_closure_release(closure);
  return result;
}

static vf_tensor *train_once(const model *m, const vf_tensor *tokens, const vf_tensor *targets) {
  vf_tensor *rows, *biases, *sums, *hidden, *columns, *scores, *loss;
  must(nn_embed(&rows, m->table, tokens));
  must(vf_expand(&biases, m->bias, VF_INTS(TOKENS, WIDTH)));
  must(vf_add(&sums, rows, biases));
  must(vf_tanh(&hidden, sums));
  must(vf_transpose(&columns, m->table, VF_AXIS(0), VF_AXIS(1)));
  must(vf_matmul(&scores, hidden, columns));
  must(nn_loss(&loss, scores, targets));

  vf_tensor *one, *d_scores, *d_hidden, *d_columns, *d_sums, *d_table;
  must(vf_from_scalar(&one, VF_SCALAR(1), loss));
  must(nn_loss_backward(&d_scores, scores, one, targets));
  must(vf_matmul_backward(&d_hidden, &d_columns, hidden, d_scores, columns));
  must(vf_tanh_backward(&d_sums, sums, d_hidden));
  must(nn_embed_backward(&d_table, m->table, d_sums, tokens));
  vf_tensor *d_bias = adjoint(biases, m->bias, d_sums);
  vf_tensor *d_transposed = adjoint(columns, m->table, d_columns);
  must(vf_add_out(d_table, d_table, d_transposed));

  must(nn_descend_(m->table, d_table, 0.5));
  must(nn_descend_(m->bias, d_bias, 0.5));
  RELEASE(rows, biases, sums, hidden, columns, scores);
  RELEASE(one, d_scores, d_hidden, d_columns, d_sums, d_table, d_bias, d_transposed);
  return loss;
}

static model new_model(vf_backend *backend) {
  float weights[VOCABULARY * WIDTH];
  for (int i = 0; i < VOCABULARY * WIDTH; i++) weights[i] = sinf((float)(i * i)) / 2;
  model m = {send(backend, VF_FLOAT32, VF_INTS(VOCABULARY, WIDTH), weights), NULL};
  must(vf_empty_on(&m.bias, backend, VF_FLOAT32, VF_INTS(WIDTH)));
  must(vf_fill_(m.bias, VF_SCALAR(0)));
  must(vf_record_views(m.table, true));
  must(vf_record_views(m.bias, true));
  return m;
}

static void train(vf_backend *backend) {
  const int64_t text[TOKENS + 1] = {0, 3, 1, 4, 2, 0, 3};
  const model m = new_model(backend);
  vf_tensor *tokens = send(backend, VF_INT64, VF_INTS(TOKENS), text);
  vf_tensor *targets = send(backend, VF_INT64, VF_INTS(TOKENS), text + 1);
  printf("losses on %s:", vf_backend_name(backend));
  for (int step = 0; step < STEPS; step++) {
    vf_scalar value;
    vf_tensor *loss = train_once(&m, tokens, targets);
    must(vf_item(&value, loss));
    printf(" %.3f", value.real);
    vf_release(loss);
  }
  printf("\n");
  RELEASE(m.table, m.bias, tokens, targets);
}

/* The call cannot know that a token is bad without reading it, so the error comes later. */
static void embed_a_bad_token(vf_backend *lazy) {
  const model m = new_model(lazy);
  vf_tensor *rows, *tokens = send(lazy, VF_INT64, VF_INTS(1), (int64_t[]){VOCABULARY});
  must(nn_embed(&rows, m.table, tokens));
  if (vf_backend_sync(lazy) == VF_ERR_INDEX) puts(vf_last_error());
  RELEASE(m.table, m.bias, tokens, rows);
}

int main(void) {
  lazy_device device;
  const vf_backend_table table = lazy_table(&device);
  vf_backend *host, *lazy;
  must(vf_find_backend(&host, "host"));
  must(vf_backend_new(&lazy, &table));
  must(vf_backend_forbid_fallbacks(lazy, true));
  train(host);
  train(lazy);
  printf("%zu bytes were downloaded\n", device.downloaded);
  embed_a_bad_token(lazy);
  vf_backend_release(lazy);
  return EXIT_SUCCESS;
}
