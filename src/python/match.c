/* Matching a call's arguments to a function's parameters. */
#include "python/match.h"
#include "python/errors.h"
#include "python/scope.h"

static int find_keyword(const vfpy_parameters *parameters, PyObject *keyword) {
  Py_ssize_t length;
  const char *text = PyUnicode_AsUTF8AndSize(keyword, &length);
  if (!text) PyErr_Clear();
  for (int place = 0; text && place < parameters->count; place++) {
    const char *name = parameters->names[place];
    if (name[0] == text[0] && strcmp(name, text) == 0 && strlen(name) == (size_t)length)
      return place;
  }
  return -1;
}

static bool refuse_keyword(vfpy_scope *scope, const vfpy_parameters *parameters,
                           PyObject *keyword) {
  PyObject *known = PyUnicode_FromString(parameters->names[0]);
  for (int place = 1; known && place < parameters->count; place++)
    PyUnicode_AppendAndDel(&known, PyUnicode_FromFormat(", %s", parameters->names[place]));
  return vfpy_hold(scope, known) &&
         vfpy_raise(VF_ERR_ARGUMENT, "%s: there is no parameter %.80R, only %U", scope->function,
                    keyword, known);
}

bool vfpy_match_keywords(vfpy_scope *scope, const vfpy_parameters *parameters,
                         vfpy_arguments arguments, PyObject **given) {
  const Py_ssize_t count = arguments.keywords ? PyTuple_Size(arguments.keywords) : 0;
  for (Py_ssize_t i = 0; i < count; i++) {
    PyObject *keyword = PyTuple_GetItem(arguments.keywords, i);
    const int place = find_keyword(parameters, keyword);
    if (place < 0) return refuse_keyword(scope, parameters, keyword);
    if (given[place])
      return vfpy_raise(VF_ERR_ARGUMENT, "%s: %U was given twice", scope->function, keyword);
    given[place] = arguments.items[arguments.positional + i];
  }
  return true;
}

bool vfpy_refuse_surplus(const vfpy_scope *scope, Py_ssize_t positional, int most) {
  return vfpy_raise(VF_ERR_ARGUMENT,
                    "%s: %zd positional arguments were given, but it takes at most %d",
                    scope->function, positional, most);
}

bool vfpy_refuse_missing(const vfpy_scope *scope, const char *name) {
  return vfpy_raise(VF_ERR_ARGUMENT, "%s: %s is required, but none was given", scope->function,
                    name);
}

bool vfpy_match_all(vfpy_scope *scope, const vfpy_parameters *parameters, vfpy_arguments arguments,
                    PyObject **given) {
  for (int place = 0; place < parameters->count; place++)
    given[place] = place < arguments.positional ? arguments.items[place] : NULL;
  if (arguments.positional > parameters->count)
    return vfpy_refuse_surplus(scope, arguments.positional, parameters->count);
  if (!vfpy_match_keywords(scope, parameters, arguments, given)) return false;
  for (int place = 0; place < parameters->count; place++) {
    if (given[place]) continue;
    if (place < parameters->required) return vfpy_refuse_missing(scope, parameters->names[place]);
    given[place] = Py_None;
  }
  return true;
}

PyObject *vfpy_call_body(const char *name, vfpy_body *body, const vfpy_parameters *parameters,
                         PyObject *self, vfpy_arguments arguments) {
  PyObject *given[VF_MAX_PARAMS];
  vfpy_scope scope;
  vfpy_open(&scope, name);
  const bool matched = vfpy_match_all(&scope, parameters, arguments, given);
  return vfpy_close(&scope, matched ? body(&scope, self, given) : NULL);
}
