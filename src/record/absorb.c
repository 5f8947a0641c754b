/* One JSON record into a run. */
#include "record/schema.h"

/* Most samples add only numbers to series that exist, and then nothing of them need be kept. */
static bool take_plain_sample(Run *run, const json_t *record) {
    SCRATCH_SCOPE;
    SampleRecord sample = {0};
    if (fields_read(schemas[RECORD_SAMPLE].fields, record, &sample) || !run_has_place_for(run, &sample))
        return false;
    return run_take(run, RECORD_SAMPLE, &sample) == NULL;
}

const char *run_absorb(Run *run, json_t *record) {
    if (run->setting.format == 1)
        format1_upgrade(record);
    const char *name = get_text(record, "type");
    RecordType type = 0;
    while (type < RECORD_TYPE_COUNT && !equal(schemas[type].name, name))
        type++;
    if (type == RECORD_TYPE_COUNT)
        return format("unknown record type '%s'", name);
    run->complete = type == RECORD_END;
    if (type == RECORD_SAMPLE && take_plain_sample(run, record))
        return NULL;
    void *typed = allocate(1, schemas[type].size);
    const char *problem = fields_read(schemas[type].fields, record, typed);
    return problem ? problem : run_take(run, type, typed);
}
