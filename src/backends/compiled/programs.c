#include "backends/compiled/programs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/memory.h"

/* Larger groups leave a GPU fewer of them to switch between. */
#define MOST_ITEMS 256

/* Each work item of a group keeps a state in local memory. */
static int64_t largest_group(const vf_backend_table *table, const vf_recipe *recipe) {
  const size_t states = table->local_bytes / (size_t)recipe->state_bytes;
  return vf_power_of_two_within(states, vf_power_of_two_within(table->group_size, MOST_ITEMS));
}

/* A source that does not compile gives VF_OK, and leaves the message in `failure`. */
static vf_status compile(vf_program *program, vf_device *device) {
  const vf_backend_table *table = &device->table;
  const int64_t largest = largest_group(table, &program->recipe);
  char *source = vf_write_source(&program->recipe, largest, table->has_float64);
  if (!source) return VF_ERR_NOMEM;
  size_t allowed = (size_t)largest;
  vf_device_call running = vf_begin_device_call(device);
  vf_status status =
      table->compile(&running.call, table->context, &program->handle, &allowed, source);
  status = vf_end_device_call(NULL, &running, status);
  vf_free(source);
  program->group_size = vf_power_of_two_within(allowed, largest);
  if (status != VF_ERR_BACKEND) return status;
  (void)snprintf(program->failure, sizeof program->failure, "%s", vf_last_error());
  return VF_OK;
}

/* A program outlasts the call, so it does not come from the user's allocator, which may be an arena
 * that is rewound. */
static vf_status add_program(vf_program **link, vf_device *device, const vf_recipe *recipe) {
  size_t bytes = 1;
  for (const char *const *line = recipe->lines; *line; line++) bytes += strlen(*line);
  vf_program *program = calloc(1, sizeof *program + bytes);
  if (!program) return vf_error(VF_ERR_NOMEM, "out of memory for a program");
  char *end = program->text;
  for (const char *const *line = recipe->lines; *line; end += strlen(*line++))
    memcpy(end, *line, strlen(*line) + 1);
  program->recipe = *recipe;
  const vf_status status = compile(program, device);
  program->recipe.lines = NULL; /* their module may be unloaded */
  vf_order_for_fork();
  if (status == VF_OK)
    *link = program;
  else
    free(program);
  return status;
}

/* Programs are told apart by their text, because a module that is loaded later may come to lie at
 * the address of one that was unloaded. */
static bool is_made_from(const vf_program *program, const vf_recipe *recipe) {
  const vf_recipe *own = &program->recipe;
  if (own->numbers != recipe->numbers || own->ranged != recipe->ranged) return false;
  if (memcmp(&own->specialty, &recipe->specialty, sizeof own->specialty) != 0) return false;
  const char *text = program->text;
  for (const char *const *line = recipe->lines; *line; text += strlen(*line++))
    if (strncmp(text, *line, strlen(*line)) != 0) return false;
  return !*text;
}

static size_t hash_of(const char *const *lines) {
  size_t hash = 0;
  for (; *lines; lines++) hash = hash * 31 + strlen(*lines);
  return hash;
}

vf_status vf_find_program(const vf_program **result, vf_device *device, const vf_recipe *recipe) {
  vf_program **link = &device->programs[hash_of(recipe->lines) % VF_PROGRAM_LISTS];
  vf_lock(&device->programs_lock, &device->programs_lock_depth);
  while (*link && !is_made_from(*link, recipe)) link = &(*link)->next;
  const vf_status status = *link ? VF_OK : add_program(link, device, recipe);
  *result = *link;
  pthread_mutex_unlock(&device->programs_lock);
  return status;
}

void vf_free_programs(vf_device *device) {
  if (device->positions.handle) device->table.free(device->table.context, device->positions.handle);
  for (int i = 0; i < VF_PROGRAM_LISTS; i++) {
    for (vf_program *program = device->programs[i], *next; program; program = next) {
      next = program->next;
      if (!*program->failure) device->table.free_program(device->table.context, program->handle);
      free(program);
    }
  }
}
