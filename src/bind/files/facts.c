#include "bind/files/facts.h"

#include "base/utf8.h"
#include "convert/parse.h"
#include "store/path.h"

bool file_property_named(Str name, VirtualColumn *out) {
    // tarn writes a file whole, so it is made when it is last changed.
    const VirtualColumn properties[] = {
        {VIRTUAL_URI, STR("URI"), NULLABLE(STRING)},
        {VIRTUAL_LENGTH, STR("LENGTH"), NULLABLE(INT64)},
        {VIRTUAL_MODIFIED, STR("MODIFIED"), NULLABLE(TIMESTAMP)},
        {VIRTUAL_MODIFIED, STR("CREATED"), NULLABLE(TIMESTAMP)},
    };
    for (size_t i = 0; i < COUNT_OF(properties); i++) {
        *out = properties[i];
        if (str_equal(name, out->name)) return true;
    }
    return false;
}

Value file_property_of(VirtualColumn property, Entry entry) {
    if (entry.kind != ENTRY_FILE) return value_null(property.type);
    return value_integer(property.type, property.kind == VIRTUAL_LENGTH ? (Int128)entry.size
                                                                        : entry.modified_ns / 1000);
}

// A name is any bytes, and a string is UTF-8.
static Str as_text(Arena *arena, Str name) {
    return utf8_prefix(name, (Cpu){0}) == name.len ? name : percent_encode(arena, name, "/.-_= ");
}

Knowledge fact_knowledge(const Facts *facts, const FoundFile *found, int fact) {
    if (!found->is_folder) return KNOWN_EXACTLY;
    if (!facts->virtuals.count) {
        int part = fact - FACT_FIRST_PART;
        return part >= 0 && part < (int)found->parts.count ? KNOWN_EXACTLY : KNOWN_NOT;
    }
    const VirtualColumn *column = &facts->virtuals.items[fact];
    Knowledge known = KNOWN_NOT;
    for (size_t i = 0; i < found->holes.count; i++) {
        Hole hole = found->holes.items[i];
        if (!str_equal(hole.column, column->name)) continue;
        if (i >= found->parts.count) return known && hole.part ? KNOWN_IN_RANGE : known;
        known = KNOWN_EXACTLY;
    }
    return known;
}

// A part that the path lacks has its least value, and one that is still to come may have any.
static bool date_range(const FoundFile *found, Str column, int64_t range_us[2]) {
    Civil least = {1, 1, 1, 0, 0, 0, 0}, most = least, seen = {0};
    for (size_t i = 0; i < found->holes.count; i++) {
        const DatePart *part = found->holes.items[i].part;
        if (!part || !str_equal(found->holes.items[i].column, column)) continue;
        int *low = date_part_in(&least, part), *high = date_part_in(&most, part);
        int *is_seen = date_part_in(&seen, part);
        if (i >= found->parts.count) {
            if (!*is_seen) *high = part->most;
            continue;
        }
        Int128 number;
        TRY(parse_integer(found->parts.items[i], TYPE(INT32), &number) == PARSE_OK &&
            number >= part->least && number <= part->most && (!*is_seen || number == *low));
        *low = *high = (int)number;
        *is_seen = true;
    }
    if (!seen.day) most.day = MIN(most.day, days_in_month(most.year, most.month));
    return timestamp_from_civil(least, &range_us[0]) && timestamp_from_civil(most, &range_us[1]);
}

bool has_valid_dates(const FoundFile *file) {
    int64_t range_us[2];
    EACH (hole, file->holes) TRY(!hole->part || date_range(file, hole->column, range_us));
    return true;
}

static bool hole_range(const Facts *facts, const FoundFile *found, const VirtualColumn *column,
                       Value range[2]) {
    size_t place = 0;
    while (!str_equal(found->holes.items[place].column, column->name)) place++;
    Str text = as_text(facts->arena, found->parts.items[place]);
    bool ok = true;
    if (found->holes.items[place].part) {
        int64_t range_us[2] = {0};
        ok = date_range(found, column->name, range_us);
        for (int end = 0; end < 2; end++) range[end] = value_integer(column->type, range_us[end]);
    } else {
        range[0] = value_null(column->type);
        if (text.len || !column->type.nullable || column->type.kind == TYPE_STRING)
            ok = parse_succeeded(parse_value(facts->arena, text, column->type, range));
        range[1] = range[0];
    }
    if (ok) return true;
    diag_set(facts->diag, E_CONVERSION, NOWHERE, "%s: cannot read %s as the %s of column '%.*s'",
             diag_show(found->path).text, diag_show(text).text, type_name(column->type),
             STR_ARG(column->name));
    diag_hint(facts->diag, "Declare the column as a string, or narrow the pattern.");
    return false;
}

bool fact_range(const Facts *facts, const FoundFile *found, int fact, Value range[2]) {
    const VirtualColumn *column = facts->virtuals.count ? &facts->virtuals.items[fact] : NULL;
    if (column && column->kind == VIRTUAL_HOLE) return hole_range(facts, found, column, range);
    if (column && column->kind != VIRTUAL_URI) {
        Entry entry = found->measured ? *found->measured : (Entry){0};
        TRY(found->measured || store_stat(facts->store, found->stored, &entry, facts->diag));
        range[0] = range[1] = file_property_of(*column, entry);
        return true;
    }
    Str name = column || fact == FACT_PATH ? found->path
               : fact == FACT_NAME         ? path_name(found->path)
                                           : found->parts.items[fact - FACT_FIRST_PART];
    range[0] = range[1] = value_text(TYPE(STRING), as_text(facts->arena, name));
    return true;
}
