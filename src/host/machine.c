#include "host/machine.h"

#include "base/clock.h"
#include "base/files.h"
#include "host/gpu.h"
#include "record/run.h"

#include <errno.h>
#include <gnu/libc-version.h>
#include <hwloc.h>
#include <hwloc/linux.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/utsname.h>
#include <unistd.h>

/* Enough for the workload's thread, the driver's and an overlapped start. */
enum { PINNED_CORES = 4 };

/* What follows `label` on its line. */
static const char *field(const char *path, const char *label) {
    const char *start = strstr(text_of(read_file(path, 1 << 20)), label);
    return start ? copy_text(start + strlen(label), strcspn(start + strlen(label), "\n")) : "";
}

static int granted_cpus(void) {
    cpu_set_t allowed;
    const int count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    double granted;
    return parse_number(or_else(getenv("SLURM_CPUS_ON_NODE"), ""), 1, count, &granted) ? (int)granted : count;
}

static void set_cpus(json_t *machine, const char *key, hwloc_const_bitmap_t cpus) {
    json_t *list = json_array();
    for (int cpu = hwloc_bitmap_first(cpus); cpu >= 0; cpu = hwloc_bitmap_next(cpus, cpu))
        json_array_append_new(list, json_integer(cpu));
    json_object_set_new(machine, key, list);
}

/* Runs apart, because hwloc's plug-ins may load OpenCL and with it the driver. */
static void describe_topology(json_t *machine, const char *gpu_pci) {
    hwloc_topology_t topology;
    hwloc_bitmap_t allowed = hwloc_bitmap_alloc(), near = hwloc_bitmap_alloc();
    setenv("HWLOC_PLUGINS_PATH", "", 1);
    if (hwloc_topology_init(&topology) != 0 || hwloc_topology_load(topology) != 0 ||
        hwloc_get_cpubind(topology, allowed, HWLOC_CPUBIND_PROCESS) != 0)
        return;
    hwloc_linux_read_path_as_cpumask(format("/sys/bus/pci/devices/%s/local_cpus", gpu_pci), near);
    hwloc_bitmap_and(near, near, allowed);
    if (hwloc_bitmap_iszero(near))
        hwloc_bitmap_copy(near, allowed);
    /* Low numbers go first: they take most interrupts. */
    while (hwloc_bitmap_weight(near) > granted_cpus())
        hwloc_bitmap_clr(near, (unsigned)hwloc_bitmap_first(near));
    set_cpus(machine, "near_cpus", near);
    hwloc_bitmap_singlify_per_core(topology, near, 0);
    while (hwloc_bitmap_weight(near) > PINNED_CORES)
        hwloc_bitmap_clr(near, (unsigned)hwloc_bitmap_first(near));
    set_cpus(machine, "pinned_cpus", near);
    hwloc_obj_t package = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0);
    if (package)
        set_text(machine, "cpu",
                 format("%s (model %s)",
                        trimmed(or_else(hwloc_obj_get_info_by_name(package, "CPUModel"), "CPU")),
                        or_else(hwloc_obj_get_info_by_name(package, "CPUModelNumber"), "unknown")));
}

json_t *machine_describe(const char *gpu_pci) {
    json_t *machine = describe_apart(describe_topology, gpu_pci);
    if (!json_object_size(machine))
        fail("hwloc cannot read this machine's topology");
    struct utsname system;
    uname(&system);
    const char *huge_pages = field("/sys/kernel/mm/transparent_hugepage/enabled", "[");
    set_number(machine, "cpus", granted_cpus());
    set_number(machine, "memory_gib", round(strtod(field("/proc/meminfo", "MemTotal:"), NULL) / (1 << 20)));
    set_observed(machine, "system", replaced(field("/etc/os-release", "PRETTY_NAME="), "\"", ""));
    /* A local build's suffix often names its builder. */
    set_text(machine, "kernel",
             format("%.*s %s", (int)strspn(system.release, "0123456789."), system.release, system.machine));
    set_text(machine, "glibc", gnu_get_libc_version());
    set_text(machine, "huge_pages", copy_text(huge_pages, strcspn(huge_pages, "]")));
    set_text(machine, "governor",
             or_else(field("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", ""), NULL));
    set_observed(machine, "visible_devices", getenv("CUDA_VISIBLE_DEVICES"));
    return machine;
}

cpu_set_t machine_cpus(const json_t *machine, const char *key) {
    const json_t *list = json_object_get(machine, key);
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    for (size_t i = 0; i < json_array_size(list); i++)
        CPU_SET((size_t)json_integer_value(json_array_get(list, i)), &cpus);
    return cpus;
}

size_t machine_workers(double gigabytes) {
    double bytes = strtod(field("/proc/meminfo", "MemAvailable:"), NULL) * 1024, limit;
    for (const char *group = format("/sys/fs/cgroup%s", field("/proc/self/cgroup", "0::"));
         starts_with(group, "/sys/fs/cgroup"); group = folder_of(group))
        if (parse_number(field(path_join(group, "memory.max"), ""), 1, bytes, &limit))
            bytes = limit;
    if (parse_number(or_else(getenv("SLURM_MEM_PER_NODE"), ""), 1, bytes / (1 << 20), &limit))
        bytes = limit * (1 << 20);
    return (size_t)fmax(1, fmin(granted_cpus(), bytes / (gigabytes * 1e9)));
}

void machine_honour_scheduler(void) {
    if (getenv("SLURM_JOB_ID"))
        setenv("CUDA_VISIBLE_DEVICES",
               or_else(getenv("SLURM_STEP_GPUS"), or_else(getenv("SLURM_JOB_GPUS"), "")), 0);
}

/* An abstract socket name: shared by all users, needs no file, and goes when its holder dies. */
void machine_lock(void) {
    if (getenv("LINKLAB_HOLDS_LOCK")) /* this linklab is being timed by another */
        return;
    const struct sockaddr_un name = {.sun_family = AF_UNIX, .sun_path = "\0linklab"};
    const int lock = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    for (bool told = false; bind(lock, (const struct sockaddr *)&name, sizeof name) != 0; told = true) {
        if (errno != EADDRINUSE)
            fail("cannot take the machine lock: %s", strerror(errno));
        if (!told)
            say("another linklab is running on this machine; waiting, so that neither disturbs the other's "
                "times");
        usleep(100000);
    }
    setenv("LINKLAB_HOLDS_LOCK", "1", 1);
}

/* Page faults and dependent loads, which is what loading a large library consists of. */
double machine_pace(void) {
    enum { WORD_COUNT = 1 << 19 };
    const int64_t start = now_ns();
    uint32_t *words =
        mmap(NULL, WORD_COUNT * sizeof *words, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (words == MAP_FAILED)
        fail("out of memory");
    for (uint32_t i = 0; i < WORD_COUNT; i++)
        words[i] = (i * 1664525U + 1013904223U) % WORD_COUNT;
    volatile uint32_t at = 0;
    for (int step = 0; step < WORD_COUNT / 8; step++)
        at = words[at];
    munmap(words, WORD_COUNT * sizeof *words);
    return seconds_since(start) * 1e3;
}
