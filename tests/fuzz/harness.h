/* What the libFuzzer targets share. Each defines fuzz(), and the harness checks it for leaks. */
#ifndef VF_TESTS_FUZZ_HARNESS_H
#define VF_TESTS_FUZZ_HARNESS_H

#include <stdlib.h>
#include <string.h>
#include <viewfold/viewfold.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* The bytes that are left. Once they run out, they read as zeros. */
typedef struct input {
  const uint8_t *bytes;
  size_t count;
} input;

void fuzz(input *in);

uint8_t take_byte(input *in);
int take_below(input *in, int limit); /* at most 256 */
bool take_rarely(input *in);

/* Mostly small, and otherwise at the edge of some type. */
int64_t take_integer(input *in);
double take_real(input *in);

#define take_one_of(in, array) ((array)[take_below(in, COUNT_OF(array))])

/* The library's `nth` allocation from now fails. So does any large one, always. */
void refuse_allocation(int64_t nth);

#define REQUIRE(condition) ((condition) ? (void)0 : report_breach(#condition, __FILE__, __LINE__))
_Noreturn void report_breach(const char *condition, const char *file, int line);

/* Whether a call succeeded. A failure must be one of the statuses, with a message. */
bool succeeded(vf_status status);

/* The dtypes and shapes must be equal, and the elements within `tolerance`. NaN equals NaN. */
void require_alike(const vf_tensor *actual, const vf_tensor *expected, double tolerance);

#endif
