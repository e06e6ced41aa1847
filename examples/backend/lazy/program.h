/* The lazy device's own IR. lower.c makes a program from the graph of any formula, and machine.c
 * stands in for the compiler and the hardware that would run it. */
#ifndef LAZY_PROGRAM_H
#define LAZY_PROGRAM_H

#include <viewfold/viewfold.h>

enum { MOST_PARTS = VF_MAX_RANK + VF_MAX_GRAPH_AXES };

/* What a handle points at. */
typedef struct memory {
  struct memory *next; /* among those that wait to be freed */
  size_t bytes;
  max_align_t data[];
} memory;

/* The device computes floats as doubles, which gives a graph of float32 the range that it needs. */
typedef union cell {
  double real;
  int64_t integer;
} cell;

typedef struct array {
  memory *memory;
  vf_dtype dtype;
  int64_t offset, strides[MOST_PARTS];
} array;

typedef enum opcode { CONSTANT, POSITION, LOAD, APPLY, FOLD, PICK } opcode;

typedef struct instruction {
  opcode opcode;
  vf_dtype dtype; /* float64, bool or one of integers */
  vf_function function;
  struct instruction *a, *b, *c;
  uint32_t axes, over;
  int axis; /* of a POSITION */
  int place_count;
  const vf_graph_place *places;
  array source; /* of a LOAD */

  cell *cells;     /* all its values, if the machine stores them */
  cell value;      /* otherwise the latest, */
  int64_t held_at; /* and where that was */
} instruction;

typedef struct store {
  instruction *value;
  uint32_t axes;
  array target;
} store;

typedef struct program {
  const char *name;
  int axis_count, part_count, loop_count, store_count, length;
  int64_t lengths[VF_MAX_GRAPH_AXES];
  vf_axis_part parts[MOST_PARTS];
  const vf_recurrence *loops;
  instruction *guard; /* false where a subscript is outside its axis; NULL if none can be */
  store stores[VF_MAX_RESULTS];
  instruction code[];
} program;

/* Fails or declines as a back end's function does. Free the result with free(). */
vf_status lower(program **result, vf_call *call, const vf_op_run *run);

/* VF_ERR_INDEX if its guard fails. */
vf_status run_program(program *p);

#endif
