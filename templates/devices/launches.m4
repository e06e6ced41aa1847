<|
The kernels of an op, and the function for the host that plans their launches. vfm_launch reads one
dtype's.

vfm_each_launch(BODY)  for each op and dtype
vfm_header(MORE)       the whole header. MORE follows each prototype
|>
m4_define(<|vfm_each_launch|>,
<|vfm_each(op, vfm_module(ops), <|vfm_if(vfm_op(launches), <|$2<||>vfm_each(launch, vfm_op(launches), <|vfm_as_number(vfm_launch(number), <|$1|>)|>)
|>)|>)|>)

m4_define(<|vfm_kernel_name|>, <|vfm_launch(name)_kernel<||>vfm_kernel(suffix)|>)
m4_define(<|vfm_plan_name|>, <|vfm_launch(name)_<||>vfm_dialect<||>_plan|>)
m4_define(<|vfm_plan_type|>, <|vfm_public(plan)|>)
m4_define(<|vfm_launch_type|>, <|vfm_public(launch)|>)
m4_define(<|vfm_plan_signature|>, <|int vfm_plan_name<||>(vfm_plan_type *plan, vfm_parameters(vfm_launch(plan, parameters)))|>)

m4_define(<|vfm_kernel_parameter|>,
<|vfm_if(vfm_param(is_const), <|const |>)vfm_if(vfm_param(pointer), <|vfm_global<||>vfm_type(vfm_param(type)) *vfm_if(vfm_param(is_restricted), <|vfm_restrict |>)|>,
  <|vfm_type(vfm_param(type)) |>)vfm_param(name)|>)

m4_define(<|vfm_launch_kernels|>, <|vfm_each(kernel, vfm_launch(kernels), <|vfm_kernel_opening
void vfm_kernel_name<||>(vfm_each(param, vfm_launch(parameters), <|vfm_kernel_parameter|>, <|, |>)) {
vfm_on_device(<|vfm_statements(vfm_kernel(body))|>)}

|>)|>)

m4_define(<|vfm_op_heading|>, <|/* ---- vfm_op(name) ---- */

vfm_formula_comment
|>)

m4_define(<|vfm_plan_definition|>, <|vfm_plan_signature {
vfm_unused(vfm_launch(plan, unused))vfm_statements(vfm_launch(plan, body))}

|>)

m4_define(<|vfm_header|>,
<|#ifndef vfm_plain(guard)_<||>m4_translit(vfm_dialect, a-z, A-Z)
#define vfm_plain(guard)_<||>m4_translit(vfm_dialect, a-z, A-Z)

#include <stddef.h>
#include <stdint.h>

vfm_statuses

#ifndef vfm_public(LAUNCHES)
#define vfm_public(LAUNCHES) vfm_plain(most_launches)

/* `groups` groups along the first dimension, each of size[0] by size[1] work items. Leave out a
 * launch that has no groups. */
typedef struct {
  const char *kernel;
  size_t groups, size[2];
} vfm_launch_type;

/* The launches of a call, in order. All of its kernels take the same arguments. */
typedef struct {
  int count;
  vfm_launch_type launches[vfm_public(LAUNCHES)];
  size_t scratch_bytes;
} vfm_plan_type;
#elif vfm_public(LAUNCHES) != vfm_plain(most_launches)
#error "two modules for devices have the prefix vfm_module(prefix): give each its own"
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* An item of a tensor is row-major. `batch` counts the items, and an operand's step is the elements
 * from one of its items to the next: 0 if the whole batch shares it. The items of a result are
 * adjacent. A result must not overlap any other tensor. */
$2
vfm_each_launch(<|vfm_plan_signature;
$1|>, <|vfm_c_comment(<|vfm_op(signature)

vfm_op(doc)vfm_if(vfm_op(axes), <|
|>)vfm_each(axis, vfm_op(axes), <|
The length of vfm_axis(name) is vfm_axis(length).|>)|>)
|>)

#ifdef __cplusplus
}
#endif

#endif|>)

<|
The sizes of launches.
|>
vfm_shared(launch, <|/* Teams of `team` work items along the dimension `along`, with at least `teams` in a group. */
static vfm_launch_type vf_launch(const char *kernel, int64_t rows, size_t team, size_t teams, int along) {
  while (team * teams < 256 && team * teams < vfm_public(GROUP_SIZE)) teams *= 2;
  vfm_launch_type launch = {kernel, SIZE_MAX, {teams, teams}};
  launch.size[along] = team;
  if (rows >= 0 && (uint64_t)rows / teams < INT32_MAX) launch.groups = (size_t)(((uint64_t)rows + teams - 1) / teams);
  return launch;
}|>)

vfm_shared(one_per_row, <|static vfm_launch_type vf_one_per_row(const char *kernel, int64_t rows) {
  return vfm_(launch)(kernel, rows, 1, 1, 1);
}|>)

vfm_shared(along_rows, <|/* The smallest team whose members take at most `chunk` of a row's n elements each, but no fewer
 * than `least` members. */
static vfm_launch_type vf_along_rows(const char *kernel, int64_t rows, int64_t n, int chunk, int least) {
  int64_t team = least;
  while (team < vfm_public(GROUP_SIZE) && team * chunk < n) team *= 2;
  return vfm_(launch)(kernel, n < 0 ? -1 : rows, (size_t)team, 1, 0);
}|>)

vfm_shared(across_rows, <|/* The same where neighbouring rows are adjacent in memory, so that a warp takes 32 of those. */
static vfm_launch_type vf_across_rows(const char *kernel, int64_t rows, int64_t n, int chunk) {
  const int64_t teams = vfm_public(GROUP_SIZE) < 32 ? vfm_public(GROUP_SIZE) : 32;
  int64_t team = 1;
  while (team * teams < vfm_public(GROUP_SIZE) && team * chunk < n) team *= 2;
  return vfm_(launch)(kernel, n < 0 ? -1 : rows, (size_t)team, (size_t)teams, 1);
}|>)

vfm_shared(limit_groups, <|/* Teams that need scratch take the rows in rounds. Gives the number of those that have a row. */
static int64_t vf_limit_groups(vfm_launch_type *launch, int across, int64_t rows) {
  if (launch->groups > 1024 && launch->groups != SIZE_MAX) launch->groups = 1024;
  return vfm_(at_most)(rows, 1024 * (int64_t)launch->size[across]);
}|>)

vfm_shared(need_scratch, <|static void vf_need_scratch(vfm_plan_type *plan, size_t bytes) {
  if (bytes > plan->scratch_bytes) plan->scratch_bytes = bytes;
}|>)

vfm_shared(check_plan, <|/* SIZE_MAX stands for too much. */
static int vf_check_plan(const vfm_plan_type *plan) {
  for (int i = 0; i < plan->count; i++)
    if (plan->launches[i].groups == SIZE_MAX) return vfm_status(ERR_SHAPE);
  return plan->scratch_bytes == SIZE_MAX ? vfm_status(ERR_SHAPE) : vfm_status(OK);
}|>)

m4_define(<|vfm_group_size|>,
<|/* The most work items of a group: a power of two, and at least 32$2. */
#ifndef vfm_public(GROUP_SIZE)
#define vfm_public(GROUP_SIZE) $1
#endif|>)
