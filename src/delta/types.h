// How tarn's types and values are spelled in a Delta table.
#pragma once

#include "base/storage.h"
#include "delta/json_tree.h"

// Keys in a field's metadata.
#define PHYSICAL_NAME_KEY "delta.columnMapping.physicalName"
#define COLUMN_ID_KEY "delta.columnMapping.id"
#define BOUNDED_TEXT_KEY "__CHAR_VARCHAR_TYPE_STRING"

// A primitive type, by its name in a schema. The second gives a new reference.
MUST_USE bool delta_parse_type(Str name, Type *out, StoredForm *form);
json_t *delta_type_json(Type stored, StoredForm form);
// Gives a string the length of Spark's char(n) or varchar(n). False, with no change, for anything
// else, and for a length that nvarchar can't have.
bool delta_parse_bounded_text(Str name, Type *type);

// The lossless Delta type that holds `declared`: the next wider signed integer for an unsigned
// one (int for a char, DECIMAL(20,0) for a ulong), and a string for a Guid.
Type delta_stored_type(Type declared);
bool delta_stored_alike(Type a, Type b);
// Whether files that were written for `type` hold sound values of `wider` too.
bool delta_type_extends(Type wider, Type type);
