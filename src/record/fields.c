#include "record/run.h"

#include "base/privacy.h"

#include <math.h>

void set_text(json_t *object, const char *key, const char *text) {
    if (text)
        json_object_set_new(object, key, json_string(printable(text)));
}

void set_observed(json_t *object, const char *key, const char *text) {
    if (text)
        set_text(object, key, scrubbed(text));
}

void set_number(json_t *object, const char *key, double number) {
    if (number == floor(number) && fabs(number) < 1e15)
        json_object_set_new(object, key, json_integer((json_int_t)number));
    else if (isfinite(number))
        json_object_set_new(object, key, json_real(number));
}

json_t *words_to_json(Words words) {
    json_t *array = json_array();
    EACH (word, words)
        json_array_append_new(array, json_string(printable(*word)));
    return array;
}

void set_words(json_t *object, const char *key, Words words) {
    Words clean = {0};
    EACH (word, words)
        PUSH(clean, scrubbed(*word));
    json_object_set_new(object, key, words_to_json(clean));
}

const char *get_text(const json_t *object, const char *key) {
    return or_else(json_string_value(json_object_get(object, key)), "");
}

double get_number(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

Words get_words(const json_t *object, const char *key) {
    const json_t *array = json_object_get(object, key);
    Words words = {0};
    for (size_t i = 0; i < json_array_size(array); i++)
        PUSH(words, or_else(json_string_value(json_array_get(array, i)), ""));
    return words;
}

json_t *record_new(const char *type, CellId id) {
    json_t *record = json_object();
    set_text(record, "type", type);
    set_text(record, "experiment", or_else(id.experiment, NULL));
    set_text(record, "toolkit", or_else(id.toolkit, NULL));
    set_text(record, "linkage", or_else(id.linkage, NULL));
    set_text(record, "variant", or_else(id.variant, NULL));
    return record;
}

CellId record_id(const json_t *record) {
    return (CellId){get_text(record, "experiment"), get_text(record, "toolkit"), get_text(record, "linkage"),
                    get_text(record, "variant")};
}

bool record_is(const json_t *record, const char *type) {
    return equal(get_text(record, "type"), type);
}
