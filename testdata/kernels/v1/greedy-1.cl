// On gfx803 it spills, takes too much local memory and keeps too few waves.
__kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void greedy(__global int* values) {
    volatile __local int shared[10240];
    volatile int own[1024];
    own[values[0]] = shared[values[1]];
    values[0] = own[values[2]];
}
