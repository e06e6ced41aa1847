/* The variables that the running call's result is assigned to, as in `i, j = dims()`.
 *
 * They are read from the caller's bytecode. Instructions are known by name, and one that is not
 * known ends the search, so a later Python can cost a dim its name but nothing else. */
#include "python/dims.h"
#include "python/scope.h"

typedef struct reader {
  vfpy_scope scope;
  PyObject *code, *bytes, *opnames;
  Py_ssize_t offset;
  const char *name; /* of the current instruction; "" past the end */
  long argument;
} reader;

static bool is_at(const reader *r, const char *name) { return strcmp(r->name, name) == 0; }

static PyObject *attribute(reader *r, PyObject *object, const char *name) {
  return object ? vfpy_hold(&r->scope, PyObject_GetAttrString(object, name)) : NULL;
}

/* An instruction is a byte of opcode and a byte of argument. */
static bool advance(reader *r) {
  const unsigned char *bytes = (const unsigned char *)PyBytes_AsString(r->bytes);
  if (!bytes) return false;
  unsigned long argument = 0;
  do {
    r->name = "";
    r->offset += 2;
    if (r->offset + 1 >= PyBytes_Size(r->bytes)) return true;
    PyObject *name = vfpy_hold(&r->scope, PySequence_GetItem(r->opnames, bytes[r->offset]));
    r->name = name ? PyUnicode_AsUTF8AndSize(name, NULL) : NULL;
    if (!r->name) return false;
    argument = is_at(r, "CACHE") ? 0 : argument << 8 | bytes[r->offset + 1];
  } while (is_at(r, "CACHE") || is_at(r, "EXTENDED_ARG"));
  r->argument = (long)(argument & 0xFFFFFF);
  return true;
}

static bool append(reader *r, PyObject *variables, PyObject *name) {
  return vfpy_hold(&r->scope, name) && PyList_Append(variables, name) == 0;
}

/* Locals are numbered: the plain ones, then the cells that are not among those, then the free. */
static PyObject *local_name(reader *r, long index) {
  static const char *const groups[] = {"co_varnames", "co_cellvars", "co_freevars"};
  PyObject *all = vfpy_hold(&r->scope, PyDict_New());
  for (size_t g = 0; all && g < VFPY_COUNT(groups); g++) {
    PyObject *names = attribute(r, r->code, groups[g]);
    if (!names) return NULL;
    for (Py_ssize_t i = 0; i < PyTuple_Size(names); i++)
      if (PyDict_SetItem(all, PyTuple_GetItem(names, i), Py_None) < 0) return NULL;
  }
  PyObject *ordered = all ? vfpy_hold(&r->scope, PyDict_Keys(all)) : NULL;
  if (!ordered) return NULL;
  return Py_NewRef(index < PyList_Size(ordered) ? PyList_GetItem(ordered, index) : Py_None);
}

/* Appends nothing if the instruction stores in no variable. */
static bool append_stored(reader *r, PyObject *variables) {
  const long high = r->argument >> 4, low = r->argument & 15;
  if (is_at(r, "STORE_NAME") || is_at(r, "STORE_GLOBAL")) {
    PyObject *names = attribute(r, r->code, "co_names");
    return names && append(r, variables, PySequence_GetItem(names, r->argument));
  }
  if (is_at(r, "STORE_FAST") || is_at(r, "STORE_DEREF"))
    return append(r, variables, local_name(r, r->argument));
  if (is_at(r, "STORE_FAST_STORE_FAST"))
    return append(r, variables, local_name(r, high)) && append(r, variables, local_name(r, low));
  return !is_at(r, "STORE_FAST_LOAD_FAST") || append(r, variables, local_name(r, high));
}

static bool read_variables(reader *r, PyObject *variables) {
  /* Python 3.11 may make the call from the instruction before CALL. */
  if (!advance(r) || (is_at(r, "PRECALL") && !advance(r)) || !advance(r)) return false;
  const bool unpacks = is_at(r, "UNPACK_SEQUENCE");
  const long count = unpacks ? r->argument : 1;
  if (unpacks && !advance(r)) return false;
  for (Py_ssize_t before = -1; before < PyList_Size(variables) && PyList_Size(variables) < count;) {
    before = PyList_Size(variables);
    if (!append_stored(r, variables) || !advance(r)) return false;
  }
  while (unpacks && PyList_Size(variables) < count)
    if (PyList_Append(variables, Py_None) < 0) return false;
  return PyList_SetSlice(variables, count, PY_SSIZE_T_MAX, NULL) == 0;
}

static bool open_caller(reader *r, PyObject *frame) {
  PyObject *offset = attribute(r, frame, "f_lasti");
  if (!offset) return false;
  r->offset = PyLong_AsSsize_t(offset) - 2;
  r->code = attribute(r, frame, "f_code");
  r->bytes = attribute(r, r->code, "co_code");
  r->opnames = r->bytes
                   ? attribute(r, vfpy_hold(&r->scope, PyImport_ImportModule("opcode")), "opname")
                   : NULL;
  return r->opnames;
}

PyObject *vfpy_assigned_variables(void) {
  PyObject *frame = (PyObject *)PyEval_GetFrame();
  PyObject *variables = PyList_New(0);
  reader r;
  vfpy_open(&r.scope, "dims");
  if (variables && frame && !(open_caller(&r, frame) && read_variables(&r, variables)))
    Py_CLEAR(variables);
  return vfpy_close(&r.scope, variables);
}
