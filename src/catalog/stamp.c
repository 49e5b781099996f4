#include "catalog/stamp.h"

#include <stdlib.h>
#include <xxhash.h>

#include "catalog/journal.h"

#define ID_PROPERTY "tarn.id"
#define MODIFIED_PROPERTY "tarn.modified"

enum { MILLISECOND_US = 1000 };

int64_t stamp_now_us(void) { return clock_now_us() / MILLISECOND_US * MILLISECOND_US; }

static int64_t number_property(const json_t *metadata, const char *key) {
    return strtoll(delta_property(metadata, key).ptr, NULL, 10);
}

static int64_t time_us(int64_t time_ms) {
    return time_ms > 0 && time_ms <= type_max(TYPE(TIMESTAMP)) / MILLISECOND_US
               ? time_ms * MILLISECOND_US
               : 0;
}

Stamp stamp_from_metadata(const json_t *metadata) {
    int64_t id = number_property(metadata, ID_PROPERTY);
    if (id <= 0 || id > INT32_MAX) {
        Str delta_id = json_get_str(metadata, "id");
        id = FIRST_DERIVED_ID +
             (int64_t)(XXH3_64bits(delta_id.ptr, delta_id.len) % FIRST_DERIVED_ID);
    }
    int64_t created_us = time_us(json_get_integer(metadata, "createdTime"));
    int64_t modified_us = time_us(number_property(metadata, MODIFIED_PROPERTY));
    return (Stamp){(int32_t)id, created_us, MAX(created_us, modified_us)};
}

void stamp_store(Stamp stamp, json_t *metadata) {
    json_object_set_new(metadata, "createdTime", json_integer(stamp.created_us / MILLISECOND_US));
    json_t *configuration = json_object_get(metadata, "configuration");
    json_object_set_new(configuration, ID_PROPERTY, json_sprintf("%d", stamp.id));
    if (stamp.modified_us == stamp.created_us) return;
    json_object_set_new(configuration, MODIFIED_PROPERTY,
                        json_sprintf("%lld", (long long)stamp.modified_us / MILLISECOND_US));
}
