/* An op's formula as a graph, which a back end can lower to its own IR. A derived backward op has
 * the graph of the gradient. docs/backends.md gives the meaning in full.
 *
 * Read these structs through the pointers that you are given. Later releases may add kinds and
 * functions, so decline a graph that has one which you do not know. */
#ifndef VIEWFOLD_GRAPH_H
#define VIEWFOLD_GRAPH_H

#include <viewfold/table.h>

/* Axis 0 stands for all the leading axes, and the op's own follow. A set of axes has bit i for axis
 * i. */
#define VF_MAX_GRAPH_AXES 17

VF_BEGIN_DECLS

typedef enum vf_node_kind {
  VF_NODE_INPUT = 0,    /* an element of the tensor `index`, where self is 0 */
  VF_NODE_PARAM = 1,    /* the call's parameter `index` */
  VF_NODE_CONSTANT = 2, /* constants[index] */
  VF_NODE_LENGTH = 3,   /* of the axis `index` */
  VF_NODE_POSITION = 4, /* on the axis `index` */
  VF_NODE_MAP = 5,      /* function(a, b, c) */
  VF_NODE_REDUCE = 6,   /* joins `a` along the axes `over`, and sends each element to its places */
  VF_NODE_AT = 7        /* `a` at its places, or `b` if one of them is outside its axis */
} vf_node_kind;

typedef enum vf_value_type {
  VF_VALUE_NUMBER = 0,  /* of the dtype that the call computes in */
  VF_VALUE_INTEGER = 1, /* int64 */
  VF_VALUE_MASK = 2     /* bool */
} vf_value_type;

/* These are the functions and operators of formulas. The arguments of each have one type, but for
 * the condition of VF_FN_WHERE. */
typedef enum vf_function {
  VF_FN_NONE = 0,

  /* Of one argument. */
  VF_FN_CAST = 1, /* to the node's type, as vf_cast does */
  VF_FN_NOT = 2,  /* of a mask, or of each bit */
  VF_FN_NEG = 3,
  VF_FN_ABS = 4,
  VF_FN_FLOOR = 5,
  VF_FN_CEIL = 6,
  VF_FN_TRUNC = 7,
  VF_FN_ROUND = 8,
  VF_FN_ISNAN = 9,
  VF_FN_ISINF = 10,
  VF_FN_SQRT = 11,
  VF_FN_RSQRT = 12,
  VF_FN_EXP = 13,
  VF_FN_EXPM1 = 14,
  VF_FN_EXP2 = 15,
  VF_FN_LOG = 16,
  VF_FN_LOG1P = 17,
  VF_FN_LOG2 = 18,
  VF_FN_TANH = 19,
  VF_FN_SIGMOID = 20,
  VF_FN_ERF = 21,
  VF_FN_ERFC = 22,
  VF_FN_SIN = 23,
  VF_FN_COS = 24,
  VF_FN_TAN = 25,
  VF_FN_LGAMMA = 26,
  VF_FN_DIGAMMA = 27,
  VF_FN_TRIGAMMA = 28,

  /* Of two. A reduction has one of the first six. */
  VF_FN_ADD = 64,
  VF_FN_MUL = 65,
  VF_FN_MAXIMUM = 66,
  VF_FN_MINIMUM = 67,
  VF_FN_AND = 68,
  VF_FN_OR = 69,
  VF_FN_XOR = 70,
  VF_FN_SHL = 71,
  VF_FN_SHR = 72,
  VF_FN_SUB = 73,
  VF_FN_DIV = 74,
  VF_FN_FLOORDIV = 75,
  VF_FN_MOD = 76,
  VF_FN_POW = 77,
  VF_FN_ATAN2 = 78,
  VF_FN_WEIGH = 79, /* a * b, but 0 if either is 0, even beside infinity or NaN */
  VF_FN_SHARE = 80, /* a / b, but 0 if a is 0 */
  VF_FN_LT = 81,
  VF_FN_LE = 82,
  VF_FN_EQ = 83,

  /* Of three. */
  VF_FN_WHERE = 128
} vf_function;

/* A leaf is converted to its type as by VF_FN_CAST. A member that a node does not use is 0. */
typedef struct vf_node {
  uint8_t kind;        /* a vf_node_kind */
  uint8_t type;        /* a vf_value_type */
  uint8_t function;    /* a vf_function */
  uint8_t place_count; /* its places are those from places[index] on */
  uint16_t a, b, c;    /* nodes */
  uint16_t index;
  uint32_t axes; /* those that it has. It is the same all along any other */
  uint32_t over;
} vf_node;

/* A position on an axis, which is a node of integers. */
typedef struct vf_graph_place {
  uint16_t axis, node;
} vf_graph_place;

/* A run of nodes that are computed together, for one position on an axis after the other. Only in
 * such a run may the `a` of a VF_NODE_AT be a later node, which it reads at an earlier step. */
typedef struct vf_recurrence {
  uint16_t first, length, axis;
  bool descends;
} vf_recurrence;

typedef struct vf_graph_result {
  uint16_t node;
  uint32_t axes; /* of the tensor, which may be more than the node's */
} vf_graph_result;

/* Later releases may add members. */
typedef struct vf_graph {
  int axis_count, node_count, recurrence_count;
  int inside; /* a mask. If it is false anywhere, the call is VF_ERR_INDEX. -1 if there is none */
  const char *const *axis_names;
  const vf_node *nodes; /* each after its arguments */
  const vf_scalar *constants;
  const vf_graph_place *places;
  const vf_recurrence *recurrences; /* in the order of their nodes */
  const vf_graph_result *results;   /* one for each of the op's */
  bool needs_range; /* a value on the way may overflow or underflow where the results do not */
} vf_graph;

/* NULL for a view, and for an op whose kernel is handwritten. It lasts as long as the op's module.
 */
VF_API const vf_graph *vf_op_graph(const vf_op *op);

VF_END_DECLS

#endif
