/* A subscript without an else on a device. To check it first would mean waiting for the device. So
 * its kernel guards the load and raises a flag, and the next read or sync reports that. */
#ifndef VF_BACKENDS_COMPILED_POSITIONS_H
#define VF_BACKENDS_COMPILED_POSITIONS_H

#include "backends/device/device.h"

/* The buffer of the flag. */
vf_status vf_find_position_flag(void **handle, vf_device *device);

/* Notes that kernels of an op have been launched with it. */
void vf_note_position_check(vf_device *device, const char *op);

/* Gives VF_ERR_INDEX, once, if any of those has raised it. */
vf_status vf_report_positions(vf_device *device);

#endif
