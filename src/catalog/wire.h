// The parts of a table's definition that functions hold too, as bytes and back: see base/wire.h.
#pragma once

#include "base/wire.h"
#include "catalog/catalog.h"

static inline void wire_object_name(Wire *w, ObjectName *name) {
    WIRE_STRUCT(ObjectName, WIRE_STR(w, name->database), WIRE_STR(w, name->schema),
                WIRE_STR(w, name->table));
}

static inline void wire_stamp(Wire *w, Stamp *stamp) {
    WIRE_STRUCT(Stamp, WIRE_NUMBER(w, stamp->id), WIRE_NUMBER(w, stamp->created_us),
                WIRE_NUMBER(w, stamp->modified_us));
}

static inline void wire_ranges(Wire *w, Ranges *ranges) {
    WIRE_STRUCT(Ranges, WIRE_NUMBER(w, ranges->partitioned), WIRE_NUMBER(w, ranges->column),
                WIRE_NUMBER(w, ranges->right), WIRE_AS(w, ranges->boundaries, wire_values));
}
