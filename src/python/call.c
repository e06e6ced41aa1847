/* One call of an op. The arguments are matched to its parameters and converted, the op runs, and
 * its results are wrapped. A "place" counts self as 0, then the parameters, and then `out`. */
#include "python/call.h"
#include "python/dims.h"
#include "python/errors.h"
#include "python/exchange.h"
#include "python/from_python.h"
#include "python/gil.h"
#include "python/match.h"
#include "python/repeat.h"
#include "python/scope.h"
#include "python/tensor.h"

#include <viewfold/engine.h>

#define SELF 0

typedef struct call {
  vfpy_scope scope;
  const vfpy_overload *overload;
  int count;                        /* of self and the parameters */
  PyObject *given[VFPY_MAX_PLACES]; /* borrowed; NULL where nothing was */
  vf_value values[VFPY_MAX_PLACES];
  PyObject *out_objects; /* a tuple; NULL without `out` */
  vf_tensor *out[VF_MAX_RESULTS];
} call;

static bool to_tensor(vfpy_scope *scope, const char *name, PyObject *object, vfpy_use use,
                      vf_tensor **result) {
  if (use == VFPY_READ) return vfpy_to_source(scope, name, object, result);
  return (use == VFPY_WRITE ? vfpy_to_target : vfpy_to_tensor)(scope, name, object, result);
}

const vfpy_dialect vfpy_tensor_dialect = {vfpy_is_number, to_tensor, NULL, vfpy_wrap, NULL};

void vfpy_describe_overload(vfpy_overload *overload, const vf_op *op, bool inplace) {
  const vf_op_info *info = vf_op_describe(op);
  *overload = (vfpy_overload){.op = op,
                              .info = info,
                              .dialect = &vfpy_tensor_dialect,
                              .inplace = inplace,
                              .takes_out = !inplace && info->kind != VF_OP_VIEW,
                              .tensors = 1U << SELF,
                              .required = 1U << SELF,
                              .names = {info->self_name}};
  for (int place = 1; place <= info->param_count; place++) {
    overload->params[place] = vf_op_param(op, place - 1);
    overload->names[place] = overload->params[place]->name;
    overload->tensors |= (vfpy_places)(overload->params[place]->type == VF_TYPE_TENSOR) << place;
    overload->required |= (vfpy_places)!overload->params[place]->default_text << place;
  }
  overload->names[1 + info->param_count] = "out";
}

/* ---- Matching ---- */

static const char *name_at(const call *c, int place) { return c->overload->names[place]; }
static const vf_param_info *param_at(const call *c, int place) {
  return c->overload->params[place];
}

/* Where the only parameter is a list, x.view(2, 3) means x.view((2, 3)). */
static bool takes_spread_list(const vfpy_overload *overload) {
  const vf_param_info *only = overload->info->param_count == 1 ? overload->params[1] : NULL;
  return only && (only->type == VF_TYPE_INTS || only->type == VF_TYPE_DIMS);
}

static bool match_spread_list(call *c, vfpy_arguments arguments) {
  if (!takes_spread_list(c->overload))
    return vfpy_refuse_surplus(&c->scope, arguments.positional, c->count);
  c->given[1] = vfpy_pack(&c->scope, arguments.items + 1, arguments.positional - 1);
  return c->given[1];
}

static bool match_keywords(call *c, vfpy_arguments arguments) {
  const vfpy_parameters parameters = {c->overload->names, c->count + c->overload->takes_out, 0};
  return vfpy_match_keywords(&c->scope, &parameters, arguments, c->given);
}

static bool match(call *c, const vfpy_overload *overload, vfpy_arguments arguments) {
  const int count = 1 + overload->info->param_count;
  const int positional = arguments.positional < count ? (int)arguments.positional : count;
  c->overload = overload;
  c->count = count;
  for (int place = 0; place < positional; place++) c->given[place] = arguments.items[place];
  for (int place = positional; place <= count; place++) c->given[place] = NULL;
  if (arguments.positional > count && !match_spread_list(c, arguments)) return false;
  if (arguments.keywords && !match_keywords(c, arguments)) return false;
  for (int place = positional; overload->required >> place; place++)
    if (overload->required >> place & 1 && !c->given[place])
      return vfpy_refuse_missing(&c->scope, name_at(c, place));
  return true;
}

/* ---- Converting ---- */

static bool is_tensor_at(const call *c, int place) { return c->overload->tensors >> place & 1; }

/* A number or a Dim, which becomes a tensor only once its neighbour is known. */
static bool is_number_or_dim(const call *c, int place) {
  PyObject *given = c->given[place];
  if (vfpy_is_tensor(given) || !is_tensor_at(c, place)) return false;
  if (place == SELF && c->overload->inplace) return false;
  return vfpy_is_dim(given) || (c->overload->info->kind == VF_OP_POINTWISE &&
                                c->overload->dialect->is_plain_number(given));
}

static vfpy_use use_at(const call *c, int place) {
  if (place == SELF && c->overload->inplace) return VFPY_WRITE;
  return c->overload->info->kind == VF_OP_VIEW ? VFPY_VIEW : VFPY_READ;
}

static bool convert_at(call *c, int place) {
  const vfpy_dialect *dialect = c->overload->dialect;
  const vf_param_info *param = param_at(c, place);
  const char *name = name_at(c, place);
  PyObject *given = c->given[place];
  vf_value *value = &c->values[place];
  if (place == SELF || (param->type == VF_TYPE_TENSOR && given != Py_None))
    return dialect->to_tensor(&c->scope, name, given, use_at(c, place),
                              (vf_tensor **)&value->tensor);
  if (dialect->respell && given != Py_None) given = dialect->respell(&c->scope, param->type, given);
  return given && vfpy_to_value(&c->scope, name, param, given, value);
}

static bool convert_out(call *c) {
  PyObject *given = c->given[c->count];
  const int count = c->overload->info->result_count;
  c->out_objects = NULL;
  if (!given || given == Py_None) return true;
  c->out_objects = vfpy_items(&c->scope, given);
  if (!c->out_objects) return false;
  if (PyTuple_Size(c->out_objects) != count)
    return vfpy_raise(VF_ERR_ARGUMENT, "%s: out holds %zd tensors, but must hold %d",
                      c->scope.function, PyTuple_Size(c->out_objects), count);
  for (int i = 0; i < count; i++) {
    PyObject *item = PyTuple_GetItem(c->out_objects, i);
    c->out[i] = NULL;
    if (item == Py_None && c->overload->op->gradient_of) continue;
    if (!c->overload->dialect->to_tensor(&c->scope, "out", item, VFPY_WRITE, &c->out[i]))
      return false;
  }
  return true;
}

static bool convert(call *c) {
  vfpy_places numbers = 0;
  c->scope.write_backs = NULL; /* of an overload that did not fit */
  c->values[SELF].tensor = NULL;
  for (int place = 0; place < c->count; place++) {
    if (!c->given[place]) {
      c->values[place] = param_at(c, place)->default_value;
    } else if (is_number_or_dim(c, place)) {
      c->values[place].tensor = NULL;
      numbers |= (vfpy_places)1 << place;
    } else if (!convert_at(c, place)) {
      return false;
    }
  }
  if (numbers && !vfpy_convert_numbers(&c->scope, c->overload, c->given, numbers, c->values))
    return false;
  return convert_out(c);
}

/* ---- Running ---- */

static bool may_unlock(const call *c) {
  const vf_tensor *tensors[VFPY_MAX_PLACES];
  int count = 0;
  if (c->overload->info->kind == VF_OP_VIEW) return false;
  for (int place = 0; c->overload->tensors >> place; place++)
    if (is_tensor_at(c, place)) tensors[count++] = c->values[place].tensor;
  if (c->overload->inplace && vfpy_wait_if_renaming(c->values[SELF].tensor, tensors, count))
    return false;
  for (int i = 0; c->out_objects && i < c->overload->info->result_count; i++)
    if (c->out[i] && vfpy_wait_if_renaming(c->out[i], tensors, count)) return false;
  return vfpy_is_heavy(tensors, count);
}

static vf_status invoke(const call *c, vf_tensor **made) {
  const vf_op *op = c->overload->op;
  const vf_tensor *self = c->values[SELF].tensor;
  const vf_value *args = c->values + 1;
  if (c->overload->inplace) return vf_op_call_inplace(op, (vf_tensor *)self, args);
  return c->out_objects ? vf_op_call_out(op, c->out, self, args) : vf_op_call(op, made, self, args);
}

static bool execute(const call *c, vf_tensor **made) {
  PyThreadState *unlocked = vfpy_unlock(may_unlock(c));
  const vf_status status = invoke(c, made);
  vfpy_relock(unlocked);
  if (status == VF_OK) vfpy_remember(c->overload, c->given, c->values, made[0]);
  return vfpy_ok(status) && vfpy_write_back(&c->scope);
}

static PyObject *take_result(const call *c, vf_tensor **made, int index) {
  return c->out_objects ? Py_NewRef(PyTuple_GetItem(c->out_objects, index))
                        : c->overload->dialect->wrap(made[index]);
}

static PyObject *take_results(const call *c, vf_tensor **made) {
  PyObject *tuple = PyStructSequence_New(c->overload->result_type);
  for (int i = 0; i < c->overload->info->result_count; i++) {
    if (tuple)
      vfpy_set_or_clear(&tuple, i, take_result(c, made, i));
    else
      vfpy_release(made[i]);
  }
  return tuple;
}

static PyObject *run(const call *c) {
  if (c->overload->info->list) {
    vf_tensor_list list;
    const vf_status status =
        vf_op_call_list(c->overload->op, &list, c->values[SELF].tensor, c->values + 1);
    return vfpy_ok(status) ? vfpy_wrap_each(&list, c->overload->dialect->wrap) : NULL;
  }
  vf_tensor *made[VF_MAX_RESULTS] = {NULL};
  if (!execute(c, made)) return NULL;
  if (c->overload->inplace) return Py_NewRef(c->given[SELF]);
  return c->overload->result_type ? take_results(c, made) : take_result(c, made, 0);
}

/* Rules out an overload by the count of arguments, which is cheaper than raising an exception. */
static bool takes_so_many(const vfpy_overload *overload, vfpy_arguments arguments) {
  const Py_ssize_t keywords = arguments.keywords ? PyTuple_Size(arguments.keywords) : 0;
  return arguments.positional + keywords <= 1 + overload->info->param_count + overload->takes_out ||
         takes_spread_list(overload);
}

/* If no overload fits, the error is that of the last one whose parameters at least matched. */
static bool choose(call *c, const vfpy_overload *overloads, int count, vfpy_arguments arguments) {
  const vfpy_overload *closest = &overloads[count - 1];
  for (int i = 0; i < count; i++) {
    if (!takes_so_many(&overloads[i], arguments)) continue;
    if (match(c, &overloads[i], arguments)) {
      if (convert(c)) return true;
      closest = &overloads[i];
    }
    if (!PyErr_ExceptionMatches(vfpy_error_class(VF_ERR_ARGUMENT))) return false;
    PyErr_Clear();
  }
  return match(c, closest, arguments) && convert(c);
}

static PyObject *call_the_only(call *c, const vfpy_overload *overload, vfpy_arguments arguments) {
  if (!match(c, overload, arguments)) return NULL;
  vfpy_elements elements;
  PyObject *repeated = vfpy_repeat(overload, c->given, &elements);
  return repeated ? repeated : convert(c) ? run(c) : NULL;
}

PyObject *vfpy_call(const char *name, const vfpy_overload *overloads, int count,
                    vfpy_arguments arguments) {
  call c;
  vfpy_open(&c.scope, name);
  PyObject *result = count == 1 ? call_the_only(&c, overloads, arguments)
                     : choose(&c, overloads, count, arguments) ? run(&c)
                                                               : NULL;
  if (!result && overloads->dialect->restate_error) overloads->dialect->restate_error();
  return vfpy_close(&c.scope, result);
}

bool vfpy_call_matched(const vfpy_overload *overload, PyObject *const *given, vf_tensor **made) {
  call c;
  vfpy_open(&c.scope, overload->info->name);
  c.overload = overload;
  c.count = 1 + overload->info->param_count;
  for (int place = 0; place <= c.count; place++) c.given[place] = given[place];
  const bool done = convert(&c) && execute(&c, made);
  vfpy_close(&c.scope, NULL);
  return done;
}
