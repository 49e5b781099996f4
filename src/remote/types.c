// T-SQL's types, to and from a server's.
#include <float.h>

#include "remote/internal.h"

enum { MOST_KEPT_DIGITS = 6, NUMERAL_SCALE = 18 };

// A character beyond the first plane counts twice in an nvarchar.
void column_set_text(RemoteColumn *column, int64_t characters) {
    column->type = column->inferred = TYPE(STRING);
    column->characters = characters > 0 && characters < INT32_MAX ? (int32_t)characters : 0;
    if (column->characters <= MOST_BYTES / 4) column->inferred.length = 2 * column->characters;
}

void column_set_decimal(RemoteColumn *column, int64_t precision, int64_t scale) {
    column->is_numeral =
        precision < 1 || precision > MOST_PRECISION || scale < 0 || scale > precision;
    column->type = column->is_numeral ? TYPE(STRING) : DECIMAL(precision, scale);
    column->inferred = column->type;
    if (column->is_numeral)
        column->inferred = DECIMAL(MOST_PRECISION, precision > 0 && scale <= 0 ? 0 : NUMERAL_SCALE);
}

static int kept_digits(Type type) { return MIN(tsql_fraction_digits(type), MOST_KEPT_DIGITS); }

// U-SQL's unsigned integers take the next wider type.
static Type signed_type(Type type) {
    if (type.kind == TYPE_UINT64) return DECIMAL(20, 0);
    if (type.kind == TYPE_UINT32) return TYPE(INT64);
    if (type.kind == TYPE_UINT16 || type.kind == TYPE_CHAR) return TYPE(INT32);
    return type.kind == TYPE_INT8 || type.kind == TYPE_UINT8 ? TYPE(INT16) : type;
}

Str server_type(Arena *arena, const Remote *r, Type type) {
    enum { TIME = TYPE_KINDS, OFFSET, LONG_STRING, NAMES };
    // In the order of ServerKind. The numbers are a length, digits, or precision and scale.
    static const char *const names[NAMES][SERVER_KINDS] = {
        [TYPE_BOOL] = {"SMALLINT", "boolean", "bit"},
        [TYPE_INT16] = {"SMALLINT"},
        [TYPE_INT32] = {"INTEGER"},
        [TYPE_INT64] = {"BIGINT"},
        [TYPE_FLOAT] = {"REAL"},
        [TYPE_DOUBLE] = {"DOUBLE PRECISION"},
        [TYPE_DECIMAL] = {"DECIMAL(%d, %d)"},
        [TYPE_DATE] = {"DATE"},
        [TYPE_TIMESTAMP] = {"TIMESTAMP(%d)", NULL, "datetime2(%d)"},
        [TIME] = {"VARCHAR(16)", "time(%d)", "time(%d)"},
        [OFFSET] = {"VARCHAR(34)", "timestamptz(%d)", "datetimeoffset(%d)"},
        [TYPE_STRING] = {"VARCHAR(%d)", NULL, "nvarchar(%d)"},
        [LONG_STRING] = {"TEXT", NULL, "nvarchar(max)"},
        [TYPE_GUID] = {"CHAR(36)", "uuid", "uniqueidentifier"},
        [TYPE_BINARY] = {"BLOB", "bytea", "varbinary(max)"},
    };
    type = signed_type(type);
    int longest = r->kind == SERVER_POSTGRESQL ? MOST_BYTES : MOST_BYTES / 2;
    int row = tsql_is_time(type)     ? TIME
              : tsql_is_offset(type) ? OFFSET
              : type.kind == TYPE_STRING && (!type.length || type.length > longest)
                  ? LONG_STRING
                  : (int)type.kind;
    int size = tsql_is_temporal(type) ? kept_digits(type) : type.length + type.precision;
    return str_format(arena, names[row][r->kind] ?: names[row][SERVER_STANDARD], size, type.scale);
}

static bool holds_number(Type have, Type type) {
    if (type_is_real(type)) return have.kind == type.kind || have.kind == TYPE_DOUBLE;
    if (have.kind == TYPE_DOUBLE) return type.kind != TYPE_INT64 && type.precision <= DBL_DIG;
    if (type.kind == TYPE_BOOL) return tsql_is_exact(have);
    return tsql_is_exact(have) && have.scale >= type.scale &&
           tsql_most(have) / power_of_ten(have.scale) >= tsql_most(type) / power_of_ten(type.scale);
}

static bool holds_time(Type have, Type type) {
    TRY(tsql_is_temporal(have) && tsql_is_time(have) == tsql_is_time(type));
    if (have.kind == TYPE_DATE) return type.kind == TYPE_DATE;
    return kept_digits(have) >= kept_digits(type) &&
           (tsql_is_offset(have) || !tsql_is_offset(type));
}

bool column_holds(const RemoteColumn *column, Type type) {
    Type have = column->inferred;
    type = signed_type(type);
    if (column->is_numeral) return tsql_is_exact(type);
    if (tsql_is_text(have) && type.kind != TYPE_BINARY) {
        return !tsql_is_text(type) || !column->characters ||
               (type.length && type.length <= column->characters);
    }
    if (tsql_is_temporal(type)) return holds_time(have, type);
    return tsql_is_numeric(type) ? holds_number(have, type)
                                 : have.kind == type.kind && !tsql_is_offset(have);
}
