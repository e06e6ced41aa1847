/* Ops, views and copies, wherever their tensors are. Names and dims are ignored at this level:
 * every axis is a position, and results have neither. */
#ifndef VF_BACKENDS_PLACED_H
#define VF_BACKENDS_PLACED_H

#include "engine/request.h"

/* Plans and runs an op. New results are stored in `results` only on success. `plan` is the caller's
 * memory, in which it can read afterwards where the results' axes came from. A new result that is
 * not wanted is only fit to be released. */
vf_status vf_placed_op(vf_tensor **results, vf_plan *plan, const vf_request *request);

/* Runs an op that is planned already. `out` is NULL, or has been checked against the plan. */
vf_status vf_run_planned(vf_tensor **results, const vf_plan *plan, vf_tensor *const *out);

/* As vf_make_view. With `may_copy`, a view that allows it falls back on a copy. */
vf_status vf_placed_view(vf_tensor **result, vf_geometry *g, const vf_op *op, const vf_tensor *self,
                         const vf_value *args, int64_t piece, bool may_copy);

/* A row-major copy on the same back end. */
vf_status vf_placed_copy(vf_tensor **result, const vf_tensor *source, vf_dtype dtype);

/* A row-major copy on the host, of a tensor on any back end. */
vf_status vf_placed_copy_to_host(vf_tensor **result, const vf_tensor *source, vf_dtype dtype);

/* Broadcasts and converts `source` into `target`, which the caller has found writable. The two may
 * overlap. `source` may be on the host whatever `target` is on. */
vf_status vf_placed_write(vf_tensor *target, const vf_tensor *source);

/* The tensor's elements on the host, for reading only. A tensor that is on the host already is
 * retained, and not copied. */
vf_status vf_placed_read(vf_tensor **result, const vf_tensor *source);

/* An uninitialised row-major tensor on the back end of `beside`. */
vf_status vf_placed_empty(vf_tensor **result, vf_dtype dtype, vf_ints sizes,
                          const vf_tensor *beside);

/* A row-major copy on `backend`, which is not the one that `source` is on. */
vf_status vf_placed_move(vf_tensor **result, const vf_tensor *source, vf_backend *backend);

/* Refuses `other`, which `what` names, unless it is on the back end of `self`. */
vf_status vf_check_same_backend(const vf_tensor *self, const vf_tensor *other, const char *what);

/* The same for every tensor of a call. */
vf_status vf_check_one_backend(const vf_request *request);

#endif
