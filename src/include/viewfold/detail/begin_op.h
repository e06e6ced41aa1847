/* Opens an op's section, once the macros that "instance.h" lists are defined. It has no include
 * guard. */

/* The dtypes that its loops convert as they load and store, as in vf_loops. */
#if defined(VF_WIDE) && VF_NUMBER_BYTES == 8 && !VF_NUMBER_IS(extended)
#define VF_CONVERTS (1U << VF_HALF_WIDTH_DTYPE)
#elif defined(VF_SCAN)
#define VF_CONVERTS 0U
#else
#define VF_CONVERTS VF_OTHER_DTYPES
#endif

/* A handwritten header is compiled with the user's own flags. */
#ifdef VF_FORMULA
#define VF_LOOP_TARGET VF_FORMULA_TARGET
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#endif
#else
#define VF_LOOP_TARGET VF_TARGET
#define VF_PART header
#endif
