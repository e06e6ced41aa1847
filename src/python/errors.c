/* An exception class for each status. */
#include "python/errors.h"
#include "python/module.h"

#include <errno.h>

#define STATUS_LIMIT (VF_ERR_BACKEND + 1)

/* viewfold.Error stands at VF_OK. */
static PyObject *classes[STATUS_LIMIT];

/* The subclasses of FileError. */
static PyObject *missing_file, *forbidden_file;

typedef struct error_class {
  const char *name, *doc;
  PyObject *builtins[2];
} error_class;

/* `parent` is NULL for viewfold.Error. */
static bool add_class(PyObject *module, PyObject **made, PyObject *parent,
                      const error_class *wanted) {
  PyObject *const *builtins = wanted->builtins;
  PyObject *bases = parent ? PyTuple_Pack(builtins[1] ? 3 : 2, parent, builtins[0], builtins[1])
                           : PyTuple_Pack(1, builtins[0]);
  if (!bases) return false;
  *made = PyErr_NewExceptionWithDoc(wanted->name, wanted->doc, bases, NULL);
  Py_DECREF(bases);
  return *made && PyModule_AddObjectRef(module, strchr(wanted->name, '.') + 1, *made) == 0;
}

static bool add_file_errors(PyObject *module) {
  const error_class missing = {
      "viewfold.MissingFileError", "A file or folder does not exist.", {PyExc_FileNotFoundError}};
  const error_class forbidden = {
      "viewfold.ForbiddenFileError", "Access to a file is denied.", {PyExc_PermissionError}};
  return add_class(module, &missing_file, classes[VF_ERR_IO], &missing) &&
         add_class(module, &forbidden_file, classes[VF_ERR_IO], &forbidden);
}

/* DLPack's consumers expect a BufferError from an export that cannot be made. AxisError has its
 * bases in the order of NumPy's, so that a class can derive from both. */
bool vfpy_add_errors(PyObject *module) {
  const error_class wanted[STATUS_LIMIT] = {
      [VF_OK] = {"viewfold.Error", "The base of viewfold's errors.", {PyExc_Exception}},
      [VF_ERR_AXIS] = {"viewfold.AxisError",
                       "An axis is out of range or repeated.",
                       {PyExc_ValueError, PyExc_IndexError}},
      [VF_ERR_INDEX] = {"viewfold.OutOfRangeError",
                        "An index is out of range.",
                        {PyExc_IndexError}},
      [VF_ERR_SHAPE] = {"viewfold.ShapeError", "A shape does not fit.", {PyExc_ValueError}},
      [VF_ERR_DTYPE] = {"viewfold.DTypeError", "A dtype does not fit.", {PyExc_TypeError}},
      [VF_ERR_NAME] = {"viewfold.DimensionNameError",
                       "A name is invalid, unknown or in conflict.",
                       {PyExc_ValueError}},
      [VF_ERR_DIM_BIND] = {"viewfold.DimensionBindError",
                           "A dim cannot be bound, or used while it is.",
                           {PyExc_ValueError, PyExc_BufferError}},
      [VF_ERR_DIM_MISMATCH] = {"viewfold.DimensionMismatchError",
                               "A dim does not match the tensor.",
                               {PyExc_ValueError}},
      [VF_ERR_OVERLAP] = {"viewfold.OverlapError",
                          "The target of a write overlaps itself.",
                          {PyExc_ValueError}},
      [VF_ERR_READONLY] = {"viewfold.ReadOnlyError",
                           "The tensor is read-only.",
                           {PyExc_ValueError, PyExc_BufferError}},
      [VF_ERR_ARGUMENT] = {"viewfold.ArgumentError",
                           "An argument is missing, or of the wrong type or value.",
                           {PyExc_ValueError, PyExc_TypeError}},
      [VF_ERR_UNSUPPORTED] = {"viewfold.UnsupportedError",
                              "The back end or the device cannot do this.",
                              {PyExc_NotImplementedError, PyExc_BufferError}},
      [VF_ERR_NOMEM] = {"viewfold.OutOfMemoryError", "An allocation failed.", {PyExc_MemoryError}},
      [VF_ERR_IO] = {"viewfold.FileError", "A file cannot be read or written.", {PyExc_OSError}},
      [VF_ERR_FORMAT] = {"viewfold.FormatError",
                         "A file's contents are not what they should be.",
                         {PyExc_ValueError}},
      [VF_ERR_BACKEND] = {"viewfold.BackendError", "A back end failed.", {PyExc_RuntimeError}},
  };
  for (int status = VF_OK; status < STATUS_LIMIT; status++)
    if (!add_class(module, &classes[status], status == VF_OK ? NULL : classes[VF_OK],
                   &wanted[status]))
      return false;
  return add_file_errors(module);
}

PyObject *vfpy_error_class(vf_status status) {
  return classes[(unsigned)status < STATUS_LIMIT ? status : VF_OK];
}

void *vfpy_raise(vf_status status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  PyErr_FormatV(vfpy_error_class(status), format, arguments);
  va_end(arguments);
  return NULL;
}

void *vfpy_raise_file_error(int number, const char *prefix, const char *message) {
  PyObject *kind = number == ENOENT ? missing_file : number == EACCES ? forbidden_file : NULL;
  if (!kind) return vfpy_raise(VF_ERR_IO, "%s%s", prefix, message);
  PyObject *error = PyObject_CallFunction(kind, "N", PyUnicode_FromFormat("%s%s", prefix, message));
  PyObject *code = error ? PyLong_FromLong(number) : NULL;
  if (code && PyObject_SetAttrString(error, "errno", code) == 0) PyErr_SetObject(kind, error);
  Py_XDECREF(code);
  Py_XDECREF(error);
  return NULL;
}

/* Only plain values are shown: another object's repr may be long, slow or broken. */
static PyObject *show(PyObject *value) {
  if (value == Py_None || PyBool_Check(value) || PyFloat_CheckExact(value) ||
      PyUnicode_CheckExact(value))
    return PyUnicode_FromFormat("%.80R", value);
  if (PyLong_CheckExact(value)) {
    if (fabs(PyLong_AsDouble(value)) < 1e60 && !PyErr_Occurred()) return PyObject_Repr(value);
    PyErr_Clear();
    return PyUnicode_FromString("an integer of more than 60 digits");
  }
  PyObject *type = PyType_GetName(Py_TYPE(value));
  PyObject *text = type ? PyUnicode_FromFormat("of type %U", type) : NULL;
  Py_XDECREF(type);
  return text;
}

void vfpy_set_refusal(const char *function, const char *name, PyObject *value, const char *wanted) {
  /* An interrupt, or a failure in the caller's own __index__, says more than a refusal would. */
  if (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_TypeError) &&
      !PyErr_ExceptionMatches(PyExc_ValueError) && !PyErr_ExceptionMatches(PyExc_OverflowError))
    return;
  PyErr_Clear();
  PyObject *shown = show(value);
  if (!shown) return;
  vfpy_raise(VF_ERR_ARGUMENT, "%s: %s is %U, but must be %s", function, name, shown, wanted);
  Py_DECREF(shown);
}
