/* Closes an op's section: it makes the op's vf_loops, and forgets its macros. It has no include
 * guard. VF_PASSES(X) lists the passes by their VF_PART, if there are any. If VF_WRITES(X) is
 * defined, the part that is still open gives those results per element, by
 *   emit(results..., streams..., lane, c) */

#if defined(VF_SCAN)
#include <viewfold/detail/scan.h>
#elif defined(VF_WRITES)
#include <viewfold/detail/strips.h>
#endif

#define VF_ADDRESS_OF_PASS(part) &VF_OF_PART(part, pass),
#define VF_ONE_MORE(part) +1 /* NOLINT(bugprone-macro-parentheses) */

static const vf_loops VF_OF_OP(loops) = {
#ifndef VF_UNWRITTEN
    .width = VF_WIDTH,
#endif
    .numbers = VF_PLAIN_DTYPE,
    .integers = VF_PASTE(VF_INT, VF_NUMBER_BITS, ),
    .converts = VF_CONVERTS,
#ifdef VF_STREAMS
    .integer_streams = 0 VF_STREAMS(VF_INTEGER_BIT),
    .mask_streams = 0 VF_STREAMS(VF_MASK_BIT),
#else
    .lane = VF_FN(lane_adapter),
#endif
#ifdef VF_PASSES
    .pass_count = 0 VF_PASSES(VF_ONE_MORE),
    .passes = (const vf_pass *const[]){VF_PASSES(VF_ADDRESS_OF_PASS)},
#endif
#ifdef VF_KEEPS_LANES
    .lane_bytes = sizeof(vf_lane),
#endif
#ifdef VF_WRITES
    .emits = 0 VF_READS(VF_BIT) VF_WRITES(VF_BIT),
#endif
#if defined(VF_SCAN)
    .emit = VF_FN(loop_scan),
    .scan_bytes = sizeof(vf_state),
#elif defined(VF_WRITES)
    .emit = VF_FN(loop_strips),
#endif
#ifdef VF_REGROUPS
    .regroups = true,
#endif
#ifdef VF_INDEXED
    .indexed = true,
#endif
};

#if defined(VF_FORMULA) && defined(__clang__)
#pragma STDC FP_CONTRACT DEFAULT
#endif

#undef VF_ADDRESS_OF_PASS
#undef VF_ONE_MORE
#undef VF_OP
#undef VF_STREAMS
#undef VF_INDEXED
#undef VF_WIDE
#undef VF_REGROUPS
#undef VF_KEEPS_LANES
#undef VF_FORMULA
#undef VF_SCAN
#undef VF_PEEKS
#undef VF_UNWRITTEN
#undef VF_CONVERTS
#undef VF_LOOP_TARGET
#undef VF_PART
#undef VF_PASSES
#undef VF_READS
#undef VF_WRITES
#undef VF_GROUP
