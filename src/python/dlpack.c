/* Python's side of DLPack: the capsules, and the methods that hand them over. */
#include "python/errors.h"
#include "python/exchange.h"
#include "python/from_python.h"
#include "python/gil.h"
#include "python/match.h"
#include "python/module.h"
#include "python/scope.h"
#include "python/tensor.h"

#include "io/dlpack_abi.h"

/* A consumer renames a capsule to say that it now owns the contents. */
#define UNVERSIONED "dltensor"
#define VERSIONED "dltensor_versioned"
#define USED(name) "used_" name

static PyObject *method_name, *no_arguments;

/* The keywords of __dlpack__ to try, in this order. An older producer answers one that it does not
 * know with a TypeError. Only a write needs the first, since a copy will do for reading. */
enum { VERSIONED_WITHOUT_COPY, VERSIONED_MAYBE_COPIED, NO_KEYWORDS, REQUEST_COUNT };
static PyObject *requests[REQUEST_COUNT];

/* ---- In ---- */

/* Another major version may keep something else where the flags are. The import refuses it. */
static bool is_copy(const DLManagedTensorVersioned *managed) {
  return managed->version.major == 1 && (managed->flags & DLPACK_FLAG_BITMASK_IS_COPIED);
}

static PyObject *consume(PyObject *capsule, bool to_write) {
  const bool versioned = PyCapsule_IsValid(capsule, VERSIONED);
  if (!versioned && !PyCapsule_IsValid(capsule, UNVERSIONED)) {
    vfpy_set_refusal("from_dlpack", "the capsule", capsule,
                     "a DLPack capsule that is still unused");
    return NULL;
  }
  void *managed = PyCapsule_GetPointer(capsule, versioned ? VERSIONED : UNVERSIONED);
  if (to_write && versioned && is_copy(managed))
    return vfpy_raise(VF_ERR_UNSUPPORTED,
                      "from_dlpack: the producer gave a copy, so a write would not reach it");
  vf_tensor *made;
  if (!vfpy_ok(versioned ? vf_from_dlpack_versioned(&made, managed)
                         : vf_from_dlpack(&made, managed)))
    return NULL;
  PyCapsule_SetName(capsule, versioned ? USED(VERSIONED) : USED(UNVERSIONED));
  return vfpy_wrap(made);
}

static PyObject *ask_for_capsule(PyObject *producer, bool to_write) {
  PyObject *method = PyObject_GetAttr(producer, method_name), *capsule = NULL;
  for (int i = to_write ? VERSIONED_WITHOUT_COPY : VERSIONED_MAYBE_COPIED;
       method && i < REQUEST_COUNT; i++) {
    PyErr_Clear();
    capsule = PyObject_Call(method, no_arguments, requests[i]);
    if (capsule || !PyErr_ExceptionMatches(PyExc_TypeError)) break;
  }
  Py_XDECREF(method);
  return capsule;
}

bool vfpy_speaks_dlpack(PyObject *object) {
  return PyCapsule_CheckExact(object) || PyObject_HasAttr((PyObject *)Py_TYPE(object), method_name);
}

PyObject *vfpy_import(PyObject *producer, bool to_write) {
  if (PyCapsule_CheckExact(producer)) return consume(producer, to_write);
  PyObject *capsule = ask_for_capsule(producer, to_write);
  PyObject *tensor = capsule ? consume(capsule, to_write) : NULL;
  VFPY_KEEPING_EXCEPTION(Py_XDECREF(capsule));
  return tensor;
}

/* ---- Out ---- */

static void delete_unversioned(DLManagedTensor *managed) {
  VFPY_KEEPING_EXCEPTION(managed->deleter(managed));
}

static void delete_versioned(DLManagedTensorVersioned *managed) {
  VFPY_KEEPING_EXCEPTION(managed->deleter(managed));
}

static void free_capsule(PyObject *capsule) {
  if (PyCapsule_IsValid(capsule, UNVERSIONED))
    delete_unversioned(PyCapsule_GetPointer(capsule, UNVERSIONED));
  if (PyCapsule_IsValid(capsule, VERSIONED))
    delete_versioned(PyCapsule_GetPointer(capsule, VERSIONED));
}

static PyObject *export_unversioned(const vf_tensor *tensor) {
  DLManagedTensor *managed;
  if (!vfpy_ok(vf_to_dlpack(&managed, tensor))) return NULL;
  PyObject *capsule = PyCapsule_New(managed, UNVERSIONED, free_capsule);
  if (!capsule) delete_unversioned(managed);
  return capsule;
}

static PyObject *export_versioned(const vf_tensor *tensor, bool copied) {
  DLManagedTensorVersioned *managed;
  if (!vfpy_ok(vf_to_dlpack_versioned(&managed, tensor))) return NULL;
  if (copied) managed->flags |= DLPACK_FLAG_BITMASK_IS_COPIED;
  PyObject *capsule = PyCapsule_New(managed, VERSIONED, free_capsule);
  if (!capsule) delete_versioned(managed);
  return capsule;
}

/* Leaves `pair` as it is for None. */
static bool to_pair(vfpy_scope *scope, const char *name, PyObject *object, int64_t pair[2]) {
  vf_ints list;
  if (object == Py_None) return true;
  if (!vfpy_to_ints(scope, name, object, &list)) return false;
  if (list.count != 2) return vfpy_refuse(scope, name, object, "a pair of integers");
  memcpy(pair, list.items, 2 * sizeof *pair);
  return true;
}

static bool copy_to_host(vfpy_scope *scope, vf_tensor **tensor) {
  const vf_tensor *source = *tensor;
  vf_status status;
  VFPY_RUN(status,
           vfpy_is_on_host(source) ? vf_clone(tensor, source)
                                   : vf_to_backend(tensor, source, vfpy_host),
           source);
  return vfpy_hold(scope, vfpy_result(status, tensor));
}

static PyObject *export(vfpy_scope *scope, PyObject *self, PyObject *const *given) {
  PyObject *max_version = given[1], *dl_device = given[2], *copy = given[3];
  vf_tensor *tensor = vfpy_handle(self);
  int64_t version[2] = {0, 0}, device[2] = {kDLCPU, 0};
  /* Without `copy`, a consumer that names the device agrees to a copy onto it. */
  bool copied = dl_device != Py_None && !vfpy_is_on_host(tensor);
  if (!to_pair(scope, "max_version", max_version, version) ||
      !to_pair(scope, "dl_device", dl_device, device) ||
      (copy != Py_None && !vfpy_to_bool(scope, "copy", copy, &copied)))
    return NULL;
  if (given[0] != Py_None)
    return vfpy_raise(VF_ERR_UNSUPPORTED, "__dlpack__: stream must be None, as the host has none");
  if (device[0] != kDLCPU || device[1] != 0)
    return vfpy_raise(VF_ERR_UNSUPPORTED,
                      "__dlpack__: dl_device is (%lld, %lld), but must be the host, (1, 0)",
                      (long long)device[0], (long long)device[1]);
  if (copied && !copy_to_host(scope, &tensor)) return NULL;
  return version[0] >= 1 ? export_versioned(tensor, copied) : export_unversioned(tensor);
}
VFPY_DEFINE_AS(export, "__dlpack__", 0, "stream", "max_version", "dl_device", "copy")

static PyObject *device_of(PyObject *self, PyObject *Py_UNUSED(ignored)) {
  return Py_BuildValue("ii", vfpy_is_on_host(vfpy_handle(self)) ? kDLCPU : kDLExtDev, 0);
}

static PyMethodDef methods[] = {
    VFPY_ENTRY_AS(export, "__dlpack__",
                  "($self, stream=None, max_version=None, dl_device=None, copy=None)",
                  "The tensor in a DLPack capsule, without its names."),
    {"__dlpack_device__", device_of, METH_NOARGS,
     "__dlpack_device__($self, /)\n--\n\nDLPack's device type and number."},
    {0}};

bool vfpy_add_dlpack(PyObject *Py_UNUSED(module)) {
  return (method_name = PyUnicode_InternFromString("__dlpack__")) &&
         (no_arguments = PyTuple_New(0)) &&
         (requests[VERSIONED_WITHOUT_COPY] =
              Py_BuildValue("{N(ii)NO}", PyUnicode_InternFromString("max_version"), 1, 0,
                            PyUnicode_InternFromString("copy"), Py_False)) &&
         (requests[VERSIONED_MAYBE_COPIED] =
              Py_BuildValue("{N(ii)}", PyUnicode_InternFromString("max_version"), 1, 0)) &&
         vfpy_extend_tensor(methods, NULL);
}
