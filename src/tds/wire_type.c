#include "tds/wire_type.h"

#include "convert/collation.h"
#include "convert/unicode.h"
#include "tsql/cast.h"

// The other types go by their system_type_id.
enum {
    ID_NULL = 0x1F,
    ID_IMAGE = 0x22,
    ID_TEXT = 0x23,
    ID_INTEGER = 0x26,
    ID_PLAIN_BIT = 0x32,
    ID_VARIANT = 0x62,
    ID_NTEXT = 0x63,
    ID_REAL = 0x6D,
    ID_MONEY = 0x6E,
    ID_DATETIME = 0x6F,
    ID_CLR = 0xF0,
    ID_XML = 0xF1,
    ID_TABLE = 0xF3,
};
enum { SIZE_OF_MAX = UINT16_MAX, MOST_UTF8_BYTES_A_UNIT = 3 };

// A collation is a locale, flags, a version, and the number of a sort order or 0.
enum {
    LOCALE_MASK = 0xFFFFF,
    LOCALE_ENGLISH = 0x409,
    IGNORES_CASE = 1 << 20,
    IGNORES_ACCENTS = 1 << 21,
    IGNORES_KANA_AND_WIDTH = 3 << 22,
    BY_CODE_POINT = 1 << 25,
    IS_UTF8 = 1 << 26,
    VERSION_100 = 2 << 28,
    DEFAULT_SORT_ORDER = 52,
};

// The id under which a type of fixed size may be null; or 0.
static uint8_t family_of(Type type) {
    if (tsql_is_money(type)) return ID_MONEY;
    if (tsql_is_datetime(type)) return ID_DATETIME;
    if (type_is_real(type)) return ID_REAL;
    return tsql_is_whole(type) && type.kind != TYPE_BOOL ? ID_INTEGER : 0;
}

static bool may_go_unframed(Type type) { return family_of(type) || type.kind == TYPE_BOOL; }

static bool has_digits(const WireType *wire) {
    return wire->form == FORM_MOMENT && wire->type.kind != TYPE_DATE;
}

static Form form_of(Type type) {
    if (tsql_is_money(type)) return FORM_MONEY;
    if (tsql_is_temporal(type)) return tsql_is_datetime(type) ? FORM_DATETIME : FORM_MOMENT;
    if (tsql_is_text(type)) return tsql_is_unicode(type) ? FORM_UTF16 : FORM_CODE_PAGE;
    switch (type.kind) {
    case TYPE_DECIMAL: return FORM_DECIMAL;
    case TYPE_GUID: return FORM_GUID;
    case TYPE_BINARY: return FORM_BINARY;
    default: return FORM_PLAIN;
    }
}

static size_t size_of(Type type) {
    enum { GUID_BYTES = 16 };
    return type.kind == TYPE_GUID ? GUID_BYTES : (size_t)tsql_type_facts(type).max_length;
}

static WireType describe(Type type) {
    WireType wire = {
        .type = type, .framing = FRAME_BYTE, .form = form_of(type), .size = size_of(type)};
    if (tsql_has_length(type)) wire.framing = type.length ? FRAME_SHORT : FRAME_CHUNKS;
    if (has_digits(&wire)) {
        wire.time_size = size_of(tsql_time(tsql_fraction_digits(type)));
        wire.time_units = (int64_t)power_of_ten(tsql_fraction_digits(type));
    }
    return wire;
}

static Type with_room(Type type, bool client_has_utf8, Room room) {
    bool widens = room > ROOM_DECLARED && tsql_is_text(type) && !tsql_is_unicode(type);
    if (widens) type.flavor = client_has_utf8 ? FLAVOR_NARROW : 0;
    if (widens && client_has_utf8)
        type.length = MIN(type.length, MOST_BYTES) * MOST_UTF8_BYTES_A_UNIT;
    if (room == ROOM_ANY_LENGTH || type.length > tsql_most_length(type)) type.length = 0;
    if (!type.length) type.flavor &= ~FLAVOR_FIXED;
    return type;
}

static WireType wire_type_for(Type type, bool client_has_utf8, Room room) {
    Type sent = type.kind == TYPE_NULL ? NULLABLE(INT32) : tsql_native_type(type);
    if (tsql_has_length(sent)) sent = with_room(sent, client_has_utf8, room);
    WireType wire = describe(sent);
    if (wire.form == FORM_CODE_PAGE && client_has_utf8) wire.form = FORM_UTF8;
    if (wire.form == FORM_PLAIN && sent.kind != type.kind) wire.form = FORM_WIDENED;
    // .NET's driver expects no frame where it is told that there are no nulls.
    if (!sent.nullable && may_go_unframed(sent)) wire.framing = FRAME_NONE;
    return wire;
}

static bool holds(const WireType *wire, Str text) {
    if (wire->form == FORM_UTF16) return 2 * utf16_length(text) <= wire->size;
    if (wire->form != FORM_CODE_PAGE) return text.len <= wire->size;
    size_t size = 0;
    for (; text.len; size++) TRY(tsql_code_page_byte(utf8_take(&text)) >= 0);
    return size <= wire->size;
}

WireType wire_type_fitting(Type type, bool client_has_utf8, Room room, Values values) {
    EACH (value, values) type.nullable |= value->null;
    WireType wire = wire_type_for(type, client_has_utf8, room);
    for (size_t i = 0; tsql_has_length(type) && i < values.count; i++) {
        while (!values.items[i].null && !holds(&wire, values.items[i].text))
            wire = wire_type_for(type, client_has_utf8, ++room);
    }
    return wire;
}

void put_collation(Builder *out, uint8_t collation, bool utf8) {
    uint32_t flags = IGNORES_KANA_AND_WIDTH |
                     (collation & COLLATION_KEEPS_CASE ? 0 : IGNORES_CASE) |
                     (collation & COLLATION_DROPS_ACCENTS ? IGNORES_ACCENTS : 0);
    if (collation & COLLATION_BINARY) flags = BY_CODE_POINT;
    put_number(out, LOCALE_ENGLISH | flags | (utf8 ? IS_UTF8 | VERSION_100 : 0), 4);
    put_number(out, collation || utf8 ? 0 : DEFAULT_SORT_ORDER, 1);
}

void put_wire_type(Builder *out, const WireType *wire) {
    Type type = wire->type;
    int id = tsql_type_facts(type).id;
    if (wire->framing == FRAME_NONE) {
        put_number(out, type.kind == TYPE_BOOL ? ID_PLAIN_BIT : id, 1);
        return;
    }
    put_number(out, family_of(type) ?: id, 1);
    if (tsql_has_length(type)) {
        put_number(out, wire->framing == FRAME_CHUNKS ? SIZE_OF_MAX : wire->size, 2);
        if (tsql_is_text(type)) put_collation(out, type.collation, wire->form == FORM_UTF8);
    } else if (has_digits(wire)) {
        put_number(out, tsql_fraction_digits(type), 1);
    } else if (wire->form == FORM_DECIMAL) {
        // .NET's bulk copy sends the largest size, and labels it with this one.
        put_number(out, size_of(DECIMAL(MOST_PRECISION, 0)), 1);
        put_number(out, type.precision | type.scale << 8, 2);
    } else if (wire->form != FORM_MOMENT) {
        put_number(out, wire->size, 1);
    }
}

static void take_collation(Reader *reader, WireType *wire) {
    if (!tsql_is_text(wire->type)) return;
    uint64_t collation = take_number(reader, COLLATION_BYTES);
    if (wire->form == FORM_UTF16) return;
    wire->form = !collation                                    ? FORM_UNNAMED_PAGE
                 : collation & IS_UTF8                         ? FORM_UTF8
                 : (collation & LOCALE_MASK) == LOCALE_ENGLISH ? FORM_CODE_PAGE
                                                               : FORM_OTHER_CODE_PAGE;
}

static void take_length(Reader *reader, WireType *wire) {
    wire->size = take_number(reader, 2);
    wire->framing = wire->size == SIZE_OF_MAX ? FRAME_CHUNKS : FRAME_SHORT;
    if (wire->size > MOST_BYTES) {
        wire->type.flavor &= ~FLAVOR_FIXED;
    } else {
        wire->type.length = MAX((int32_t)wire->size >> tsql_is_unicode(wire->type), 1);
    }
}

static void take_precision(Reader *reader, WireType *wire) {
    uint8_t precision = take_number(reader, 1), scale = take_number(reader, 1);
    if (precision > MOST_PRECISION || scale > precision) {
        reader_fail(reader, "a decimal has an impossible precision");
        return;
    }
    wire->type.precision = MAX(precision, 1);
    wire->type.scale = scale;
}

static void take_digits(Reader *reader, WireType *wire) {
    int digits = (int)take_number(reader, 1);
    if (digits > MOST_FRACTION_DIGITS) reader_fail(reader, "a time has too many digits");
    *wire = describe(tsql_with_fraction_digits(wire->type, MIN(digits, MOST_FRACTION_DIGITS)));
}

static bool find_by_id(int id, WireType *out, Diag *diag) {
    if (id == ID_PLAIN_BIT) id = tsql_type_facts(TYPE(BOOL)).id;
    for (const SystemType *row = tsql_system_types; row->name; row++) {
        if (row->id != id) continue;
        *out = describe(row->type);
        return true;
    }
    if (id == ID_TABLE) return fail_unsupported(diag, NOWHERE, "table-valued parameters");
    if (id == ID_CLR) return fail_unsupported(diag, NOWHERE, "values of CLR types");
    return FAIL(diag, E_UNSUPPORTED, NOWHERE, "tarn does not support values of TDS type 0x%02X",
                id);
}

static WireType take_family_member(Reader *reader, int family) {
    size_t size = take_number(reader, 1);
    for (const SystemType *row = tsql_system_types; row->name; row++) {
        if (family_of(row->type) == family && size_of(row->type) == size)
            return describe(row->type);
    }
    reader_fail(reader, "a type has an impossible size");
    return describe(TYPE(INT32));
}

static WireType take_long_type(Reader *reader, Type type) {
    WireType wire = describe(type);
    wire.framing = FRAME_LONG;
    take_number(reader, 4);
    take_collation(reader, &wire);
    return wire;
}

static WireType take_xml_type(Reader *reader) {
    if (take_number(reader, 1)) {  // A schema collection's database, schema and name.
        for (int part = 0; part < 3; part++)
            take_bytes(reader, 2 * take_number(reader, part == 2 ? 2 : 1));
    }
    return describe(TYPE(STRING));
}

static bool take_system_type(Reader *reader, int id, WireType *out, Diag *diag) {
    TRY(find_by_id(id, out, diag));
    if (tsql_has_length(out->type)) {
        take_length(reader, out);
        take_collation(reader, out);
    } else if (family_of(out->type) || id == ID_PLAIN_BIT) {
        out->framing = FRAME_NONE;
    } else if (has_digits(out)) {
        take_digits(reader, out);
    } else if (out->form != FORM_MOMENT) {
        take_number(reader, 1);
    }
    if (out->form == FORM_DECIMAL) take_precision(reader, out);
    return true;
}

bool take_wire_type(Reader *reader, WireType *out, Diag *diag) {
    int id = (int)take_number(reader, 1);
    switch (id) {
    case ID_NULL: *out = (WireType){.type = TYPE(NULL)}; return true;
    case ID_INTEGER:
    case ID_REAL:
    case ID_MONEY:
    case ID_DATETIME: *out = take_family_member(reader, id); return true;
    case ID_IMAGE: *out = take_long_type(reader, TYPE(BINARY)); return true;
    case ID_TEXT:
    case ID_NTEXT: *out = take_long_type(reader, tsql_string_type(id == ID_NTEXT, 0)); return true;
    case ID_XML: *out = take_xml_type(reader); return true;
    case ID_VARIANT:
        take_number(reader, 4);
        *out = (WireType){.type = TYPE(NULL), .framing = FRAME_VARIANT};
        return true;
    default: return take_system_type(reader, id, out, diag);
    }
}

bool take_variant_type(Reader *reader, WireType *out, Diag *diag) {
    TRY(find_by_id((int)take_number(reader, 1), out, diag));
    take_number(reader, 1);  // The size of what follows, which the type implies.
    if (tsql_has_length(out->type)) {
        take_collation(reader, out);
        take_length(reader, out);
    } else if (has_digits(out)) {
        take_digits(reader, out);
    } else if (out->form == FORM_DECIMAL) {
        take_precision(reader, out);
    }
    return true;
}
