#include "experiment/gpu_room.h"

#include "host/gpu.h"

#include <math.h>

/* A context with all of cuBLAS loaded takes about 1 GiB. */
enum { SEAT_MIB = 1536 };

static json_t *state_now(const Session *session) {
    return json_object_get(session->gpu, "absent") ? json_object() : gpu_state(get_text(session->gpu, "pci"));
}

bool gpu_is_exclusive(const Session *session) {
    return get_number(session->gpu, "compute_mode") > 0;
}

size_t gpu_seats(const Session *session, size_t most) {
    json_auto_t *state = state_now(session);
    return gpu_is_exclusive(session)
               ? 1
               : (size_t)fmax(1, fmin((double)most, get_number(state, "free_mib") / SEAT_MIB));
}

const char *gpu_shortage(const Session *session) {
    json_auto_t *state = state_now(session);
    if (gpu_is_exclusive(session) && get_number(state, "other_processes") > 0)
        return "the GPU is busy; run again when it is idle";
    return get_number(state, "free_mib") < SEAT_MIB
               ? format("the GPU is short of memory, with %.0f MiB free; run again when it has %d",
                        get_number(state, "free_mib"), SEAT_MIB)
               : NULL;
}
