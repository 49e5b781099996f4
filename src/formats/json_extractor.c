// A lane gathers the values of up to a tile of rows from its units, and then converts them column
// by column with the text reader's bulk converters.
#include "formats/json_extractor.h"

#include "base/shape.h"
#include "base/utf8.h"
#include "formats/json_cutter.h"
#include "formats/json_memo.h"
#include "formats/json_values.h"
#include "text/advice/dates.h"
#include "text/advice/numbers.h"
#include "text/read/quick.h"

typedef struct {
    Extraction extraction;
    JsonOptions options;
} JsonExtraction;

// What a column's path gave on an ancestor, which its many rows need not search again.
typedef struct {
    const char *ancestor;
    JsonValue value;
} PathMemo;

typedef struct {
    JsonVisitor visitor;
    const JsonOptions *options;
    Cpu cpu;
    JsonCut cut;
    size_t next_unit;
    const char *valid_end;  // Of the cut's UTF-8; null until it is checked.
    Buffer gathered;        // A JsonValue for each column of each row.
    size_t first_row, row_count;
    JsonMemo keys;
    Buffer members;   // A JsonPlace for each of the row's, so that its columns share one scan.
    PathMemo *paths;  // For each level above a row, one for each column.
    JsonConverter converter;

    Diag *diag;
    const char *bad_place;
    Str bad_column;
} Portion;

static bool blame(Portion *p, const char *place, Str column) {
    p->bad_place = place;
    p->bad_column = column;
    return false;
}

static bool blame_syntax(Portion *p, const JsonScanner *s) {
    JsonScanner in_file = *s;
    in_file.end = p->cut.text.ptr + p->cut.text.len;
    json_fail(&in_file, p->diag);
    return blame(p, s->at, STR(""));
}

static bool blame_value(Portion *p, JsonValue value, const Column *column) {
    Diag advice = {0};
    if (value.kind == JSON_KIND_STRING &&
        (type_is_number(column->type)
             ? advise_number(&(TextDialect){0}, column, json_bare(value), &advice)
             : column->type.kind == TYPE_TIMESTAMP &&
                   advise_date(&(TextDialect){0}, column, json_bare(value), &advice)))
        diag_hint(p->diag, "%s", advice.hint);
    return blame(p, value.text.ptr, column->name);
}

static inline JsonValue *add_row(Portion *p) {
    size_t size = p->options->columns.count * sizeof(JsonValue);
    p->row_count++;
    return memset(buffer_extend(&p->gathered, size), 0, size);
}

static int find_column(void *portion, JsonValue key) {
    Portion *p = portion;
    return columns_find(p->options->columns, json_unquote(p->visitor.scratch, key));
}

// Checks the object as it goes.
static bool gather_by_name(Portion *p, const char *object) {
    JsonScanner s = {object, p->cut.text.ptr + p->cut.text.len, .lenient = true};
    return JSON_ON_COPY(&s, json_pick_values(&copy, &p->keys, find_column, p, add_row(p))) ||
           blame_syntax(p, &s);
}

typedef struct {
    JsonVisitor visitor;
    JsonValue value;
    size_t count;
} Finder;

static bool keep_value(JsonVisitor *visitor, const JsonPlace *place) {
    Finder *finder = (Finder *)visitor;
    finder->value = place->value;
    return ++finder->count == 1;
}

static void list_members(Portion *p, const JsonPlace *row) {
    JsonMembers members = json_members(row->value.text);
    p->members.len = 0;
    for (JsonPlace member = {.parent = row}; json_next(&members, &member.key, &member.value);)
        *(JsonPlace *)buffer_extend(&p->members, sizeof member) = member;
}

// As `json_query_run`, from the row whose members are listed.
static bool search_row(Portion *p, const JsonQuery *path, const JsonPlace *row, JsonVisitor *v) {
    const JsonSelector *step = path->steps.items;
    if (!path->steps.count || step->recursive) return json_query_run(path, 0, row, v);
    const JsonPlace *members = (const JsonPlace *)p->members.ptr;
    for (size_t i = 0; i < p->members.len / sizeof *members; i++) {
        if (json_selects(step, &members[i], 0, v->scratch))
            TRY(json_query_run(path, 1, &members[i], v));
    }
    return true;
}

static bool find_upwards(Portion *p, size_t column, const JsonPlace *row, JsonValue *out) {
    const JsonQuery *path = &p->options->column_paths.items[column];
    PathMemo *memo = &p->paths[column];
    for (const JsonPlace *place = row; place && !out->text.len; place = place->parent) {
        if (memo->ancestor != place->value.text.ptr) {
            Finder finder = {.visitor = {keep_value, p->visitor.scratch}};
            if (!(place == row ? search_row(p, path, row, &finder.visitor)
                               : json_query_run(path, 0, place, &finder.visitor))) {
                return FAIL(p->diag, E_BAD_JSON_PATH, NOWHERE,
                            "the JSON path %s selects more than one value",
                            diag_show(path->text).text);
            }
            *memo = (PathMemo){place->value.text.ptr, finder.value};
        }
        *out = memo->value;
        memo += p->options->column_paths.count;
    }
    if (out->text.len || p->options->allows_missing) return true;
    diag_set(p->diag, E_JSON_PATH_NOT_FOUND, NOWHERE,
             "cannot find the JSON path %s in the row or above it", diag_show(path->text).text);
    diag_hint(p->diag, "With bypassWarning true, what is missing is null.");
    return false;
}

static bool gather_row(JsonVisitor *visitor, const JsonPlace *place) {
    Portion *p = (Portion *)visitor;
    if (place->value.kind != JSON_KIND_OBJECT) return true;
    if (!p->options->column_paths.count) return gather_by_name(p, place->value.text.ptr);
    JsonValue *row = add_row(p);
    list_members(p, place);
    for (size_t i = 0; i < p->options->column_paths.count; i++) {
        if (!find_upwards(p, i, place, &row[i]))
            return blame(p, place->value.text.ptr, p->options->columns.items[i].name);
    }
    return true;
}

static bool gather_unit(Portion *p, const JsonUnit *unit) {
    const JsonQuery *path = &p->options->row_path;
    if (!p->valid_end) p->valid_end = p->cut.text.ptr + utf8_prefix(p->cut.text, p->cpu);
    if (UNLIKELY(unit->text.ptr + unit->text.len > p->valid_end)) {
        diag_set(p->diag, E_BAD_ROW, NOWHERE, "the text is not valid UTF-8");
        diag_hint(p->diag, "JSON is UTF-8 or UTF-16. Save the file as one of those.");
        return blame(p, p->valid_end, STR(""));
    }
    if (unit->step == (int)path->steps.count && unit->text.ptr[0] == '{' && !unit->filtered &&
        !p->options->column_paths.count)
        return gather_by_name(p, unit->text.ptr);
    JsonScanner s = json_scanner(unit->text, true);
    JsonPlace root = {0};
    if (!json_take_value(&s, 0, &root.value)) return blame_syntax(p, &s);
    if (unit->step == OFF_THE_PATH ||
        (unit->filtered &&
         !json_selects(&path->steps.items[unit->step - 1], &root, 0, p->visitor.scratch)))
        return true;
    return json_query_run(path, (size_t)unit->step, &root, &p->visitor);
}

// Gathers until a tile of rows waits, or the units run out.
static bool gather_tile(Portion *p) {
    if (p->row_count >= TILE_ROWS) return true;
    size_t row_bytes = p->options->columns.count * sizeof(JsonValue);
    p->gathered.len = p->row_count * row_bytes;
    if (p->gathered.len)
        memmove(p->gathered.ptr, p->gathered.ptr + p->first_row * row_bytes, p->gathered.len);
    p->first_row = 0;
    const JsonUnit *units = (const JsonUnit *)p->cut.units.ptr;
    while (p->row_count < TILE_ROWS && p->next_unit < p->cut.units.len / sizeof *units)
        TRY(gather_unit(p, &units[p->next_unit++]));
    return true;
}

// A bit for each kind of value whose spelling a delimited file would read in the same way.
static unsigned plain_kinds(Type type) {
    if (type.kind == TYPE_CHAR || type.kind == TYPE_BINARY || type_is_complex(type)) return 0;
    return 1U << JSON_KIND_STRING | (unsigned)type_is_number(type) << JSON_KIND_NUMBER |
           (unsigned)(type.kind == TYPE_BOOL) << JSON_KIND_BOOL;
}

static bool convert_column(Portion *p, ExtractedRows *rows, size_t column, size_t count) {
    size_t width = rows->columns.count;
    const JsonValue *values = (const JsonValue *)p->gathered.ptr + p->first_row * width + column;
    Vector *vector = &rows->vectors[column];
    Type type = vector->type;
    unsigned kinds = plain_kinds(type);
    ScannedFields fields = {.text = p->cut.text.ptr, .count = count};
    uint64_t left = 0;
    for (size_t i = 0; i < count; i++) {
        const JsonValue *value = &values[i * width];
        bool plain = kinds >> value->kind & !value->escaped,
             quoted = value->kind == JSON_KIND_STRING;
        left |= (uint64_t)!plain << i;
        fields.start[i] = plain ? (uint32_t)(value->text.ptr - fields.text) + quoted : 0;
        fields.size[i] = plain ? (uint32_t)value->text.len - 2 * quoted : 0;
    }
    char *out = (char *)vector->data + rows->count * type_width(type);
    if (kinds) left |= quick_convert(&fields, type, p->cpu, out);
    for (; left; left &= left - 1) {
        size_t i = (size_t)__builtin_ctzll(left);
        JsonValue value = values[i * width];
        Value converted = p->options->defaults.items[column];
        p->converter.rounded = false;
        if (value.kind != JSON_KIND_NULL &&
            !json_convert(&p->converter, value, type, &converted, p->diag))
            return blame_value(p, value, &rows->columns.items[column]);
        rows->rounded[column] += p->converter.rounded;
        rows_set(rows, column, rows->count + i, converted);
    }
    return true;
}

static bool has_value(const Portion *p, size_t column, size_t count) {
    size_t width = p->options->columns.count;
    const JsonValue *values = (const JsonValue *)p->gathered.ptr + p->first_row * width + column;
    for (size_t i = 0; i < count; i++) {
        if (values[i * width].text.len) return true;
    }
    return false;
}

static bool fill_tiles(Portion *p, ExtractedRows *rows) {
    for (size_t count = TILE_ROWS; count == TILE_ROWS && rows->count < BATCH_ROWS;) {
        TRY(gather_tile(p));
        count = MIN(p->row_count, TILE_ROWS);
        for (size_t column = 0; count && column < rows->columns.count; column++) {
            if (!rows->found[column])
                rows->found[column] = !rows->vectors[column].data || has_value(p, column, count);
            if (rows->vectors[column].data) TRY(convert_column(p, rows, column, count));
        }
        p->first_row += count;
        p->row_count -= count;
        rows->count += count;
    }
    return true;
}

static bool fill(void *cutter, void *portion, ExtractedRows *rows, Diag *diag) {
    Portion *p = portion;
    p->diag = diag;
    p->converter.values = rows->values;
    return fill_tiles(p, rows) || json_fail_at(cutter, &p->cut, p->bad_place, p->bad_column, diag);
}

static size_t count_path_memos(const JsonOptions *options) {
    return (JSON_MOST_NESTING + 1) * options->column_paths.count;
}

static bool take(void *cutter, void *portion, bool *taken, Diag *diag) {
    Portion *p = portion;
    p->next_unit = 0;
    p->valid_end = NULL;
    p->keys = (JsonMemo){0};
    memset(p->paths, 0, count_path_memos(p->options) * sizeof *p->paths);
    TRY(json_cutter_next(cutter, &p->cut, diag));
    *taken = p->cut.units.len;
    return true;
}

static void *new_portion(const Extraction *e, Arena *arena, Runtime *runtime) {
    Portion *p = NEW(arena, Portion);
    p->visitor = (JsonVisitor){gather_row, &p->converter.scratch};
    p->options = &((const JsonExtraction *)e)->options;
    p->cpu = runtime->cpu;
    p->paths = NEW_ARRAY(arena, PathMemo, count_path_memos(p->options));
    p->converter = json_converter(arena, NULL);
    buffer_open(&p->cut.bytes, arena, &runtime->budget);
    buffer_open(&p->cut.units, arena, &runtime->budget);
    buffer_open(&p->members, arena, &runtime->budget);
    buffer_open(&p->gathered, arena, &runtime->budget);
    return p;
}

static bool open_file(const Extraction *e, OpenFile file, void **cutter, Diag *diag) {
    const JsonOptions *options = &((const JsonExtraction *)e)->options;
    return json_cutter_open(file, &options->row_path, options->column_paths.count,
                            (JsonCutter **)cutter, diag);
}

// A path was parsed once already, so it can be again.
static void wire_query(Wire *w, JsonQuery *query) {
    Str text = query->text;
    wire_str(w, &text);
    if (wire_reads(w)) wire_check(w, json_query_parse(wire_arena(w), text, query, &(Diag){0}));
}

static void wire_options(Wire *w, JsonOptions *o) {
    WIRE_STRUCT(JsonOptions, WIRE_AS(w, o->columns, wire_columns),
                WIRE_AS(w, o->defaults, wire_values), WIRE_AS(w, o->row_path, wire_query),
                WIRE_LIST(w, o->column_paths, wire_query), WIRE_NUMBER(w, o->allows_missing));
}

static void wire_json_extraction(Wire *w, void *object) {
    JsonExtraction *e = object;
    WIRE_STRUCT(JsonExtraction, WIRE_AS(w, e->extraction, wire_extraction_members),
                WIRE_AS(w, e->options, wire_options));
}
static const Portable portable = {sizeof(JsonExtraction), wire_json_extraction};

const Extraction *json_extraction(Arena *arena, JsonOptions options) {
    Extraction e = {open_file, fill, new_portion, take, NULL, &portable};
    if (!options.column_paths.count)
        e.if_not_found =
            "Names match exactly, in case too. Rows inside a wrapper need a path, as "
            "in new JsonExtractor(\"items[*]\").";
    return &CLONE(arena, (JsonExtraction){e, options})->extraction;
}
