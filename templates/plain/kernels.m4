<|
A formula's functions on pointers. The loops are printed by the macros of the target c, and those that
name a type or a helper are redefined here.

vfm_kernel_prototypes    of vfm_op
vfm_kernel_definitions
vfm_compiler_settings    what they need before all helpers
|>
m4_define(<|vfm_compiler_settings|>,
<|/* Each value must be rounded as it is written, or two passes could disagree about it. */
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) || defined(_M_FP_FAST)
#error "these kernels need IEEE arithmetic: compile this file with -fno-fast-math"
#elif defined(__clang__)
#pragma clang diagnostic ignored "-Wunknown-warning-option"
#pragma clang diagnostic ignored "-Wbitwise-instead-of-logical"
#pragma clang diagnostic ignored "-Wignored-pragmas"
#pragma float_control(except, on, push) /* This fails under clang's other unsafe flags. */
#pragma float_control(pop)
#pragma STDC FP_CONTRACT OFF
#elif defined(__GNUC__)
#pragma GCC optimize("fp-contract=off")
#elif defined(_MSC_VER)
#pragma fp_contract(off)
#endif

/* The bytes of a vector. With 0, it is a plain number. gcc on Windows cannot align 32. */
#if !defined(__OPTIMIZE__) || !(defined(__clang__) || __GNUC__ >= 9)
#define VF_BYTES 0
#elif defined(__x86_64__) && !defined(_WIN32) && !defined(VF_BASELINE_ONLY)
#define VF_BYTES 32
#elif defined(__x86_64__) || defined(__aarch64__) || defined(__wasm_simd128__)
#define VF_BYTES 16
#else
#define VF_BYTES 0
#endif

/* A build for AVX2 or later needs no other instruction set. */
#if VF_BYTES == 32 && !defined(__AVX2__)
#define VF_DISPATCH
#define VF_AVX2 static __attribute__((target("avx2")))
#define VF_AVX512 static __attribute__((target("avx512vl")))
#endif

#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wpsabi"
#pragma GCC diagnostic ignored "-Wunused-function" /* Some serve only true vectors. */
#pragma GCC diagnostic ignored "-Wtautological-compare"
#endif

/* Vectors are passed only to functions that are inlined, but without ms_abi gcc prints a note about
 * them. Without noipa it calls SSE code from AVX code with no vzeroupper, which is very slow. */
#if defined(VF_DISPATCH) && !defined(__clang__)
#define VF_INLINE static inline __attribute__((always_inline, ms_abi))
#define VF_OUT_OF_LINE static __attribute__((noipa))
#elif VF_BYTES
#define VF_INLINE static inline __attribute__((always_inline))
#define VF_OUT_OF_LINE static __attribute__((noinline))
#else
#define VF_INLINE static inline
#define VF_OUT_OF_LINE static
#endif

#if VF_BYTES
#define VF_LIKELY(condition) __builtin_expect(condition, 1)
#define VF_UNROLL _Pragma("GCC unroll 16")
#define VF_VECTOR __attribute__((vector_size(VF_BYTES)))
#define VF_SLOT(vector, i) (vector)[i]
#else
#define VF_LIKELY(condition) (condition)
#define VF_UNROLL
#define VF_VECTOR
#define VF_SLOT(vector, i) (vector)
#endif|>)

<|
vfm_parameters(LIST), vfm_arguments(LIST)  a function's, as it declares them and as a call passes them
|>
m4_define(<|vfm_parameters|>,
<|vfm_if($1, <|vfm_each(param, $1, <|vfm_if(vfm_param(is_const), <|const |>)vfm_declared(<|vfm_param|>)|>, <|, |>)|>, void)|>)
m4_define(<|vfm_arguments|>, <|vfm_each(param, $1, <|vfm_param(name)|>, <|, |>)|>)
m4_define(<|vfm_unused|>, <|vfm_each(param, $1, <|  (void)vfm_param(name);
|>)|>)

m4_define(<|vfm_kernel_signature|>, <|int vfm_kernel(names, kernel)(vfm_parameters(vfm_kernel(parameters)))|>)
m4_define(<|vfm_scratch_signature|>, <|size_t vfm_kernel(names, scratch)(vfm_parameters(vfm_kernel(scratch, parameters)))|>)

m4_define(<|vfm_kernel_prototypes|>,
<|vfm_c_comment(<|vfm_op(signature)

vfm_op(doc)vfm_with(kernel, vfm_op(plain, kernels, 1), <|vfm_if(vfm_op(axes)vfm_kernel(overlaps), <|
|>)vfm_each(axis, vfm_op(axes), <|
The length of vfm_axis(name) is vfm_axis(length).|>)vfm_each(overlap, vfm_kernel(overlaps), <|
vfm_overlap(result) may be the same as vfm_overlap(operands).|>)|>)|>)
vfm_each(kernel, vfm_op(plain, kernels), <|vfm_kernel_signature;
vfm_if(vfm_kernel(scratch), <|vfm_scratch_signature;
|>)|>)|>)

m4_define(<|vfm_instance_function|>,
<|vfm_as_number(vfm_instance(number), <|$1 int vfm_instance(name)(vfm_parameters(vfm_instance(parameters))) {
vfm_statements(vfm_instance(body))}
|>)|>)

m4_define(<|vfm_call_loops|>, <|$1(vfm_arguments(vfm_kernel(instances, 1, parameters)))|>)
m4_define(<|vfm_loops_for|>,
<|$1 int vfm_kernel(names, $2)(vfm_parameters(vfm_kernel(instances, 1, parameters))) {
  return vfm_call_loops(vfm_kernel(names, loops));
}
|>)

m4_define(<|vfm_kernel_definition|>,
<|vfm_with(instance, vfm_kernel(instances, 1), <|vfm_instance_function(VF_INLINE)|>)
m4_ifelse(vfm_kernel(instances, count), 2, <|/* The same for a call whose integers may need more than 32 bits. */
vfm_with(instance, vfm_kernel(instances, 2), <|vfm_instance_function(VF_OUT_OF_LINE)|>)|>)
vfm_if(vfm_kernel(dispatches), <|#ifdef VF_DISPATCH
vfm_loops_for(VF_AVX2, avx2)vfm_loops_for(VF_AVX512, avx512)#endif
|>)
vfm_if(vfm_kernel(scratch), <|vfm_scratch_signature {
vfm_unused(vfm_kernel(scratch, unused))vfm_as_number(vfm_kernel(scratch, number), <|vfm_statements(vfm_kernel(scratch, body))|>)}
|>)
vfm_kernel_signature {
vfm_unused(vfm_kernel(unused))vfm_as_number(vfm_kernel(instances, 1, number), <|vfm_statements(vfm_kernel(checks))|>)m4_dnl
vfm_if(vfm_kernel(dispatches), <|#ifdef VF_DISPATCH
  if (__builtin_cpu_supports("avx512vl"))
    return vfm_call_loops(vfm_kernel(names, avx512));
  if (__builtin_cpu_supports("avx2"))
    return vfm_call_loops(vfm_kernel(names, avx2));
#endif
|>)  return vfm_call_loops(vfm_kernel(names, loops));
}
|>)

m4_define(<|vfm_kernel_definitions|>,
<|/* ---- vfm_op(name) ---- */

vfm_formula_comment
vfm_each(kernel, vfm_op(plain, kernels), <|vfm_kernel_definition
|>)|>)

<|
The loop IR.
|>
m4_define(<|vfm_type|>,
<|vfm_case($1, int, int64_t, real, double, bool, bool, offset, uint64_t, slots, unsigned, size, size_t, void, void,
  vec, <|vfm_(vec)|>, ivec, <|vfm_(ivec)|>, mask, <|vfm_(ivec)|>, total, <|vfm_(total)|>,
  shorts, <|vfm_(shorts)|>, dots, <|vfm_(dots)|>, number, <|vfm_number(c)|>,
  <|vfm_plain(dtypes_by_name, $1, c)|>)|>)

m4_define(<|vfm_do_zeroed|>,
<|vfm_declared(<|vfm_statement|>)[vfm_part(count)];
vfm_indent<||>vfm_(clear_<||>vfm_statement(type)s)(vfm_statement(name), vfm_part(count));|>)

<|
A function of a vector whose slots are all the same has a helper of its own, if that spares work.
|>
m4_define(<|vfm_call|>,
<|vfm_(m4_ifdef($1.is_uniform, <|m4_ifdef(<|vfm_scope.uniform_|>m4_indir($1.of)_$2, uniform_)|>)<||>m4_indir($1.of)_$2)(vfm_a($1)vfm_if(m4_indir($1.b),<|, vfm_b($1)|>)vfm_if(m4_indir($1.c),<|, vfm_c($1)|>))|>)

m4_define(<|vfm_spell_name|>,
<|m4_ifelse(m4_regexp(m4_indir($1.text), <|^VF[^A-Za-z0-9]|>), 0, <|vfm_(m4_substr(m4_indir($1.text), 5))|>, <|m4_indir($1.text)|>)|>)
m4_define(<|vfm_spell_own|>, <|m4_indir($1.text)(vfm_values(m4_indir($1.arguments)))|>)
m4_define(<|vfm_spell_broadcast|>, <|vfm_(m4_indir($1.of)_of)(vfm_a($1))|>)
m4_define(<|vfm_spell_count|>, <|vfm_case(m4_indir($1.of),bool,<|(int64_t)|>,<|vfm_(ivec_from_mask)|>)(vfm_a($1))|>)
m4_define(<|vfm_spell_convert|>, <|vfm_case(m4_indir($1.of),int,<|(double)vfm_a($1)|>,<|vfm_(vec_from_ivec)(vfm_a($1))|>)|>)
m4_define(<|vfm_spell_sizeof|>, <|sizeof(vfm_type(m4_indir($1.type)))|>)
m4_define(<|vfm_spell_taken|>, <|(vfm_type(m4_indir($1.type)) *)vfm_(take)(&scratch, vfm_a($1), vfm_spell_sizeof($1))|>)
m4_define(<|vfm_spell_stored|>,
<|vfm_as_item(m4_indir($1.dtype), <|vfm_if(m4_indir($1.is_whole), <|vfm_stored_integer(<|vfm_a($1)|>)|>, <|vfm_stored_real(<|vfm_a($1)|>)|>)|>)|>)

<|
A call of a helper, unless C has a plainer way to say it.
|>
m4_define(<|vfm_argument|>, <|vfm_value(m4_indir($1.arguments, $2))|>)
m4_define(<|vfm_element|>, <|vfm_argument($1, 1)[vfm_argument($1, 2)]|>)
m4_define(<|vfm_spell_runtime|>,
<|vfm_case(m4_indir($1.text),
  group, <|vfm_argument($1, 1)|>,
  at, <|vfm_as_item(m4_indir($1.dtype), <|vfm_loaded(<|vfm_element($1)|>)|>)|>,
  <|vfm_(m4_indir($1.text), m4_ifdef($1.dtype, <|m4_indir($1.dtype)|>))(vfm_values(m4_indir($1.arguments)))|>)|>)
