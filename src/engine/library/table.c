/* Reading the op tables, and the list of the modules in the process. */
#include <viewfold/engine.h>
#include <viewfold/graph.h>

#include "core/library/fork.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_uint lock_depth;
static vf_registration *registrations;

const vf_op_info *vf_op_describe(const vf_op *op) { return op ? &op->info : NULL; }

const vf_param_info *vf_op_param(const vf_op *op, int index) {
  return op && index >= 0 && index < op->info.param_count ? &op->params[index].info : NULL;
}

const vf_graph *vf_op_graph(const vf_op *op) { return op ? op->graph : NULL; }

/* The link that points at `registration`, or the last one. */
static vf_registration **link_to(const vf_registration *registration) {
  vf_registration **link = &registrations;
  while (*link && *link != registration) link = &(*link)->next;
  return link;
}

void vf_engine_3_register(vf_registration *registration) {
  vf_lock(&lock, &lock_depth);
  *link_to(registration) = registration;
  pthread_mutex_unlock(&lock);
}

void vf_engine_unregister(vf_registration *registration) {
  vf_lock(&lock, &lock_depth);
  *link_to(registration) = registration->next;
  pthread_mutex_unlock(&lock);
}

const vf_module *vf_loaded_module(int index) {
  vf_lock(&lock, &lock_depth);
  const vf_registration *found = index < 0 ? NULL : registrations;
  for (; found && index > 0; index--) found = found->next;
  const vf_module *module = found ? found->module : NULL;
  pthread_mutex_unlock(&lock);
  return module;
}
