/* From a call of a formula to a program. The call's pointers last only until `run` returns, so all
 * that the program needs is copied. Those of the graph last as long as the op's module. */
#include <stdlib.h>
#include <string.h>

#include "arithmetic.h"

static vf_dtype dtype_of(vf_value_type type, vf_dtype numbers) {
  if (type != VF_VALUE_NUMBER) return type == VF_VALUE_MASK ? VF_BOOL : VF_INT64;
  return numbers == VF_FLOAT32 ? VF_FLOAT64 : numbers;
}

static array array_of(const vf_graph_tensor *tensor, int part_count) {
  array a = {tensor->buffer->handle, tensor->buffer->dtype, tensor->offset, {0}};
  memcpy(a.strides, tensor->strides, (size_t)part_count * sizeof(int64_t));
  return a;
}

static void make_constant(instruction *in, vf_scalar number) {
  const vf_dtype whole = number.kind == VF_SCALAR_UINT ? VF_UINT64 : VF_INT64;
  in->opcode = CONSTANT;
  in->value =
      convert(&number.integer, number.kind == VF_SCALAR_FLOAT ? VF_FLOAT64 : whole, in->dtype);
}

static void make_load(instruction *in, const vf_graph_tensor *input, int part_count) {
  in->opcode = LOAD;
  if (input->buffer)
    in->source = array_of(input, part_count);
  else
    make_constant(in, input->number);
}

/* False for a node that the device does not know. */
static bool lower_node(instruction *in, instruction *code, const vf_node *node,
                       const vf_graph_call *f) {
  *in = (instruction){.dtype = dtype_of(node->type, f->numbers),
                      .function = node->function,
                      .a = &code[node->a],
                      .b = &code[node->b],
                      .c = &code[node->c],
                      .axes = node->axes,
                      .over = node->over,
                      .axis = node->index,
                      .place_count = node->place_count,
                      .places = node->place_count ? &f->graph->places[node->index] : NULL,
                      .held_at = -1};
  switch (node->kind) {
  case VF_NODE_INPUT: make_load(in, &f->inputs[node->index], f->part_count); break;
  case VF_NODE_PARAM: make_constant(in, f->params[node->index]); break;
  case VF_NODE_CONSTANT: make_constant(in, f->graph->constants[node->index]); break;
  case VF_NODE_LENGTH: make_constant(in, vf_scalar_int(f->lengths[node->index])); break;
  case VF_NODE_POSITION: in->opcode = POSITION; break;
  case VF_NODE_MAP: in->opcode = APPLY; break;
  case VF_NODE_REDUCE: in->opcode = FOLD; break;
  case VF_NODE_AT: in->opcode = PICK; break;
  default: return false;
  }
  return machine_has(in->function);
}

vf_status lower(program **result, vf_call *call, const vf_op_run *run) {
  const vf_graph_call *f = run->formula;
  const vf_graph *graph = f->graph;
  const vf_op_info *op = vf_op_describe(run->op);
  program *p = malloc(sizeof *p + (size_t)graph->node_count * sizeof(instruction));
  if (!p) return vf_fail(call, VF_ERR_NOMEM, "there is no room for a program");
  *p = (program){.name = op->name,
                 .axis_count = graph->axis_count,
                 .part_count = f->part_count,
                 .loop_count = graph->recurrence_count,
                 .loops = graph->recurrences,
                 .length = graph->node_count,
                 .guard = graph->inside < 0 ? NULL : &p->code[graph->inside]};
  memcpy(p->lengths, f->lengths, (size_t)p->axis_count * sizeof *p->lengths);
  memcpy(p->parts, f->parts, (size_t)p->part_count * sizeof *p->parts);
  for (int r = 0; r < op->result_count; r++)
    if (f->results[r].buffer)
      p->stores[p->store_count++] =
          (store){&p->code[graph->results[r].node], graph->results[r].axes,
                  array_of(&f->results[r], f->part_count)};
  for (int i = 0; i < graph->node_count; i++) {
    if (lower_node(&p->code[i], p->code, &graph->nodes[i], f)) continue;
    free(p);
    return vf_decline(call);
  }
  *result = p;
  return VF_OK;
}
