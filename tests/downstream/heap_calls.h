/* Counts the whole process's calls to malloc and its relatives, on every thread. */
#ifndef VF_TESTS_HEAP_CALLS_H
#define VF_TESTS_HEAP_CALLS_H

/* The count so far, or -1 on a system where there is no way to count. */
long heap_calls(void);

#endif
