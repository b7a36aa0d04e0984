// As probe_subgroups, and also tries the matrix units, and the far end of LOCAL_BYTES of local memory.
#include "probe_matrix_units.h"

SUBGROUP_KERNEL probe_matrix(__global float* values) {
    BEGIN_SUBGROUPS;
    __local uint4 shared[LOCAL_BYTES / 16];
    values[laneNumber()] = matrixUnitsAreRight(subgroups, values, shared + LOCAL_BYTES / 16 - GROUP_SIZE);
}
