/* What the library asks of the dynamic loader. */
#ifndef VF_CORE_LIBRARY_LOADER_H
#define VF_CORE_LIBRARY_LOADER_H

/* Keeps the shared object that holds `function` loaded until the process ends, whatever dlclose is
 * called on. It does nothing if `function` is in the program itself. */
void vf_keep_loaded(void (*function)(void));

#endif
