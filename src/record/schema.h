/* Private to record/: how the current format spells each record, and run.json. */
#pragma once

#include "record/fields.h"
#include "record/run.h"

typedef struct {
    const char *name; /* its "type" */
    const Field *fields;
    size_t size; /* of its struct */
} Schema;

extern const Schema schemas[RECORD_TYPE_COUNT];

extern const char *const fact_kind_names[];
extern const char *const behaviour_names[];
extern const char *const cell_role_names[];

/* The caller releases the result. */
json_t *setting_to_json(const Setting *setting);

/* Returns NULL, or why the object is no run.json that this linklab can read. */
const char *setting_from_json(json_t *object, Setting *setting);

/* By `position`, and then by name. */
void sort_linkages(Setting *setting);

/* Adds a record, in the format of the run's setting, to the run in memory. Returns NULL or what is
 * wrong with it. `record` may be changed, and is not kept. */
const char *run_absorb(Run *run, json_t *record);

/* The same for a record in the current format that is already a struct in region memory. */
const char *run_take(Run *run, RecordType type, void *record);

/* Whether taking the sample would only append numbers, and so keep no new memory. */
bool run_has_place_for(const Run *run, const SampleRecord *sample);

/* Whether the run already holds a record of this type and name. */
bool run_holds(const Run *run, RecordType type, const void *record);

/* Gives a format 1 record the codes that the current format stores beside its words. */
void format1_upgrade(json_t *record);

/* Once its records are read, adds to a format 1 run what that format left to the program. */
void format1_declare(Run *run);
