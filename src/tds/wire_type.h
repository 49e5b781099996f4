// How values of a type travel: TYPE_INFO (MS-TDS 2.2.5.4 to 2.2.5.6).
#pragma once

#include "base/flavor.h"
#include "tds/bytes.h"

// What comes before a value, and so says whether it is null.
typedef enum {
    FRAME_NONE,
    FRAME_BYTE,    // Its size; 0 is null.
    FRAME_SHORT,   // Its size; all ones is null.
    FRAME_LONG,    // The same in four bytes, for text, ntext and image.
    FRAME_CHUNKS,  // For a `max` type.
    FRAME_VARIANT,
} ValueFrame;
enum { NULL_SHORT = UINT16_MAX, COLLATION_BYTES = 5 };

typedef enum {
    FORM_PLAIN,    // As in a vector.
    FORM_WIDENED,  // An integer that T-SQL lacks, as the next larger.
    FORM_DECIMAL,
    FORM_MONEY,
    FORM_DATETIME,
    FORM_MOMENT,  // Each as far as the type has it: UTC time, day and offset.
    FORM_GUID,
    FORM_BINARY,
    FORM_UTF16,
    FORM_UTF8,
    FORM_CODE_PAGE,        // 1252
    FORM_UNNAMED_PAGE,     // UTF-8 if it can be, and otherwise 1252.
    FORM_OTHER_CODE_PAGE,  // Only its ASCII is understood.
} Form;

typedef struct {
    Type type;
    ValueFrame framing;
    Form form;
    size_t size;         // The most that a value takes. One in chunks is cut to it.
    size_t time_size;    // Of a FORM_MOMENT's time,
    int64_t time_units;  // which counts this many to a second.
} WireType;

// A varchar holds any character, but its length on the wire counts bytes. Each is roomier than the
// one before.
typedef enum { ROOM_DECLARED, ROOM_ANY_CHARACTER, ROOM_ANY_LENGTH } Room;

// The one that has at least this room, and holds these values.
WireType wire_type_fitting(Type type, bool client_has_utf8, Room room, Values values);
void put_wire_type(Builder *out, const WireType *wire);
void put_collation(Builder *out, uint8_t collation, bool utf8);

// False if tarn lacks the type, which leaves the rest of the message unreadable.
MUST_USE bool take_wire_type(Reader *reader, WireType *out, Diag *diag);
// Reads the type at the start of a sql_variant's bytes, which leaves its value.
MUST_USE bool take_variant_type(Reader *reader, WireType *out, Diag *diag);
