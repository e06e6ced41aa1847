/* How the engine calls a compiled kernel. The engine and the loops share these words:
 *   stream  an operand, a result or a kept value, in that order. A set of them has a bit for each.
 *   port    where a loop finds one stream.
 *   lane    the elements that an op takes together, such as those that sum adds up.
 *   slot    one of the numbers in a vector.
 *   block   a rectangle of elements, which one call of a loop works through.
 *   tile    the lanes that the engine has in hand. It may give them to a loop in several blocks.
 *   state   a struct of vectors with a running result, such as a total. It absorbs a vector of
 *           elements in each step.
 *   pass    one reading of each lane, into states.
 *   settled a lane whose remaining elements cannot change what a pass finds out about it.
 *   kept    a costly value per element, which one loop stores so that later ones need not compute
 *           it again. Its home is a buffer that it may share with a value of another time.
 *
 * Vectors run along the lanes if a vector's elements are of one lane, and across the lanes if each
 * slot has another lane. */
#ifndef VIEWFOLD_DETAIL_LOOPS_H
#define VIEWFOLD_DETAIL_LOOPS_H

#include <viewfold/detail/nests.h>
#include <viewfold/kernel.h>
#include <viewfold/table.h>

/* The streams of a kernel that works on lanes: operands, results and kept values, in any mix. */
#define VF_MAX_PORTS 13

#define VF_MAX_KEPT 4

/* A group is the vectors that a loop takes in one step, so that the latency of one hides behind the
 * others. */
#define VF_LARGEST_GROUP 4

/* The steps that a state takes before it is merged. Its rounding error grows with this. */
#define VF_MOST_STEPS 64

/* Room for the most instruction sets that any build has, so that modules and the library agree on
 * the size of a vf_kernel whatever compiles them. */
#define VF_MAX_ISAS 3

VF_BEGIN_DECLS

/* A format says how a stream's elements lie along a row. It is one of these two, or the vf_dtype of
 * adjacent elements that the loops convert as they load or store them. */
enum {
  VF_FORMAT_PLAIN = 0,    /* adjacent, and of the loops' own type */
  VF_FORMAT_CONSTANT = 15 /* one element of that type stands for the whole row */
};

typedef struct vf_port {
  char *data;
  int64_t down, right; /* bytes to the next row, and to the next column */
  int format;
  int64_t ahead; /* how far to prefetch, in bytes. The loop sets it, from its block */
} vf_port;

/* A block is at least one vector wide, except that of a scan along the lanes. */
typedef struct vf_block {
  bool keeps; /* the kept values have ports; otherwise each loop computes them */
  int64_t rows, columns;
  int64_t first_lane; /* along the lanes, which lane of the tile is row 0; otherwise 0 */
  int64_t index;      /* the position of the first element in its lane */
  int64_t index_step; /* from the position of one element to that of the next */
  int64_t seen;       /* elements that each state has absorbed; 0 starts afresh */
  int64_t n;          /* the length of a whole lane */
  const vf_value *args;
  /* How far to prefetch, in bytes. From the column `turn` on, a loop that runs down columns looks
   * into the next block instead. */
  int64_t ahead, turn, ahead_at_turn;
  /* Across the lanes, state i serves the i-th vector of columns; the last one takes the last
   * columns, even if the state before it has some of them. Along the lanes, state i serves row i,
   * whose elements go to its slots in turn. Only a scan, or a pass that settles, can resume such a
   * row in another block. */
  void *states;
  /* What the passes so far have found out about each lane, laid out as states across the lanes. */
  void *lanes;
  vf_port ports[VF_MAX_PORTS];
} vf_block;

typedef void vf_block_fn(const vf_block *block);

typedef struct vf_loop {
  vf_block_fn *rows, *columns; /* for a block whose rows are lanes, and one whose columns are */
  uint16_t uses[2];            /* its streams, without and with `keeps` */
  uint16_t writes;             /* those of them that it stores */
} vf_loop;

/* A pass reduces each lane to a few values. */
typedef struct vf_pass {
  int state_bytes; /* 0 for a pass that only computes values per lane */
  int group;       /* states that absorb one row side by side */
  vf_loop absorb;
  /* Turns the states of `rows` rows into states across the lanes, in place. */
  vf_block_fn *collapse;
  void (*merge)(void *states, void *others, int64_t count, const vf_block *block);
  /* Gives the values per lane. The block has one row, with a column for each lane. */
  vf_loop finish;
  /* A pass settles if its state has only the masks of `any` and `all`. These have a bit for each of
   * those members, and are 0 in any other pass. */
  uint32_t any_members, all_members;
} vf_pass;

/* `lanes` and `lengths` have an item for each stream. An absent operand's lane may be NULL. */
typedef vf_status vf_lane_fn(vf_call *call, void *const *lanes, const int64_t *lengths,
                             const vf_value *args);

/* An op's code for one type of number and one instruction set. A reduction has passes, a pointwise
 * op or a scan has `emit`, and an op such as softmax has both. */
typedef struct vf_loops {
  const vf_pass *passes;
  vf_loop emit;          /* gives the results per element, if it writes any */
  vf_lane_fn *lane;      /* a lane kernel has only this */
  const vf_nests *nests; /* and a formula that needs more than passes only this */
  vf_dtype numbers;      /* the dtype of a plain vf_vec in memory */
  vf_dtype integers;     /* the same for a vf_ivec */
  uint16_t width;        /* slots of a vector; 0 for a skeleton that is not filled in yet */
  uint16_t converts;     /* a bit for each other dtype that can be a vf_vec's format */
  uint16_t integer_streams, mask_streams; /* those of vf_ivec, and those of bools */
  uint16_t pass_count;
  uint16_t lane_bytes; /* of what the passes carry for one vector of lanes */
  uint16_t scan_bytes; /* the state that `emit` carries through a lane; 0 unless it is a scan */
  bool regroups;       /* a scan of floats may combine its elements in any grouping */
  bool indexed;        /* the loops use the elements' positions */
  uint8_t kept_count, homes[VF_MAX_KEPT];
} vf_loops;

typedef struct vf_kernel {
  vf_dtype dtype;
  const vf_loops *loops[VF_MAX_ISAS]; /* from the weakest instruction set; the rest are NULL */
  /* The largest magnitude of an integer that goes in, for which all of its integers are exact. */
  uint64_t integer_limit;
  bool watches_range;            /* a lane that overflows or underflows goes to `wider` */
  const struct vf_kernel *wider; /* also takes the calls with larger integers; may be NULL */
  /* Heads a list of quicker kernels for smaller integers. Each takes only its own dtype. */
  const struct vf_kernel *narrower;
} vf_kernel;

VF_END_DECLS

#endif
