#include "host/gpu.h"

#include "base/files.h"
#include "record/run.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ANSWER_TIMEOUT_S = 60, CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76, COMPUTE_MODE = 20, SM_CLOCK = 1 };

/* Calls a driver or NVML function; both return 0 for success. */
#define CALL(library, name, parameters, ...)                                                                 \
    (dlsym(library, name) ? ((int(*) parameters)dlsym(library, name))(__VA_ARGS__)                           \
                          : -1) /* NOLINT(bugprone-macro-parentheses) */

/* Returns 0 in the child, with `*end` open for writing, and the child's pid in the parent. */
static pid_t fork_with_pipe(int *end) {
    int ends[2];
    fflush(NULL);
    const pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        fail("cannot start a process: %s", strerror(errno));
    if (child == 0)
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    *end = ends[child == 0];
    close(ends[child != 0]);
    return child;
}

json_t *describe_apart(void (*describe)(json_t *description, const char *argument), const char *argument) {
    int end;
    const pid_t child = fork_with_pipe(&end);
    if (child == 0) {
        alarm(ANSWER_TIMEOUT_S);
        json_t *description = json_object();
        describe(description, argument);
        _exit(json_dumpfd(description, end, 0) != 0);
    }
    json_t *description = json_loadfd(end, 0, NULL);
    close(end);
    waitpid(child, NULL, 0);
    return description ? description : json_object();
}

static void describe_state(json_t *gpu, const char *pci) {
    void *nvml = dlopen("libnvidia-ml.so.1", RTLD_NOW), *device = NULL;
    if (!nvml || CALL(nvml, "nvmlInit_v2", (void), ) != 0 ||
        CALL(nvml, "nvmlDeviceGetHandleByPciBusId_v2", (const char *, void **), pci, &device) != 0)
        return;
    static const struct {
        const char *key, *function;
    } readings[] = {{"persistence", "nvmlDeviceGetPersistenceMode"},
                    {"power_limit_mw", "nvmlDeviceGetEnforcedPowerLimit"}};
    unsigned value = 0, pair[2];
    for (size_t i = 0; i < COUNT(readings); i++)
        if (CALL(nvml, readings[i].function, (void *, unsigned *), device, &value) == 0)
            set_number(gpu, readings[i].key, value);
    if (CALL(nvml, "nvmlDeviceGetTemperature", (void *, int, unsigned *), device, 0, &value) == 0)
        set_number(gpu, "temperature_c", value);
    if (CALL(nvml, "nvmlDeviceGetMaxClockInfo", (void *, int, unsigned *), device, SM_CLOCK, &value) == 0)
        set_number(gpu, "max_sm_clock_mhz", value);
    if (CALL(nvml, "nvmlDeviceGetUtilizationRates", (void *, unsigned *), device, pair) == 0)
        set_number(gpu, "utilization", pair[0]);
    unsigned long long memory[3]; /* total, free, used */
    if (CALL(nvml, "nvmlDeviceGetMemoryInfo", (void *, unsigned long long *), device, memory) == 0) {
        set_number(gpu, "memory_mib", (double)(memory[0] >> 20));
        set_number(gpu, "free_mib", (double)(memory[1] >> 20));
    }
    /* Given no room for the list, NVML reports how long it is. This process has no context. */
    value = 0;
    if (CALL(nvml, "nvmlDeviceGetComputeRunningProcesses_v3", (void *, unsigned *, void *), device, &value,
             NULL) >= 0)
        set_number(gpu, "other_processes", value);
}

static const char *driver_error(int code) {
    return code == 34
               ? "libcuda.so.1 is the toolkit's stub (error 34); take the stubs folder off LD_LIBRARY_PATH"
           : code == 100
               ? "no GPU is visible (error 100); check CUDA_VISIBLE_DEVICES, or ask the scheduler for one"
           : code == 803 ? "libcuda.so.1 does not match the kernel module (error 803); see: linklab explain"
                         : format("cuInit failed with error %d; see: linklab explain", code);
}

static void describe_gpu(json_t *gpu, const char *soname) {
    void *driver = dlopen(soname, RTLD_NOW);
    struct link_map *map = NULL;
    if (!driver || dlinfo(driver, RTLD_DI_LINKMAP, &map) != 0) {
        set_text(gpu, "absent", "no NVIDIA driver (libcuda.so.1) is installed; run on a machine with a GPU");
        return;
    }
    set_text(gpu, "library", absolute_path(map->l_name));
    int device = 0, major = 0, minor = 0, version = 0, mode = 0;
    int code = CALL(driver, "cuInit", (unsigned), 0);
    code = code ? code : CALL(driver, "cuDeviceGet", (int *, int), &device, 0);
    if (code != 0) {
        set_text(gpu, "absent", driver_error(code));
        return;
    }
    char name[256] = "", pci[32] = "";
    CALL(driver, "cuDeviceGetName", (char *, int, int), name, (int)sizeof name, device);
    CALL(driver, "cuDeviceGetPCIBusId", (char *, int, int), pci, (int)sizeof pci, device);
    CALL(driver, "cuDeviceGetAttribute", (int *, int, int), &major, CAPABILITY_MAJOR, device);
    CALL(driver, "cuDeviceGetAttribute", (int *, int, int), &minor, CAPABILITY_MINOR, device);
    CALL(driver, "cuDeviceGetAttribute", (int *, int, int), &mode, COMPUTE_MODE, device);
    CALL(driver, "cuDriverGetVersion", (int *), &version);
    set_text(gpu, "name", name);
    set_text(gpu, "pci", lower_case(pci));
    set_text(gpu, "driver", kernel_driver_version());
    set_number(gpu, "capability", major * 10 + minor);
    set_number(gpu, "driver_cuda", version);
    set_number(gpu, "compute_mode", mode);
    CALL(driver, "cuDeviceGetCount", (int *), &device);
    set_number(gpu, "count", device);
    describe_state(gpu, pci);
}

json_t *gpu_describe(void) {
    json_t *gpu = describe_apart(describe_gpu, "libcuda.so.1");
    if (!json_object_size(gpu))
        set_text(gpu, "absent", "the driver crashed or did not answer within a minute; check nvidia-smi");
    return gpu;
}

json_t *gpu_state(const char *pci) {
    return describe_apart(describe_state, pci);
}

pid_t gpu_hold_driver(void) {
    int end;
    const pid_t child = fork_with_pipe(&end);
    if (child == 0) {
        void *driver = dlopen("libcuda.so.1", RTLD_NOW);
        if (driver && CALL(driver, "cuInit", (unsigned), 0) == 0 && write(end, "", 1) == 1)
            pause();
        _exit(1);
    }
    char ready;
    if (read(end, &ready, 1) != 1)
        fail("cannot hold the driver open: cuInit failed");
    close(end);
    return child;
}

const char *kernel_driver_version(void) {
    const Words words = split(text_of(read_file("/proc/driver/nvidia/version", 4096)), " \n");
    EACH (word, words)
        if (strchr(*word, '.') && !(*word)[strspn(*word, "0123456789.")])
            return *word;
    return NULL;
}
