#include "bind/files/stored.h"

#include <math.h>

#include "base/utf8.h"
#include "convert/calendar.h"
#include "expr/wire.h"
#include "tsql/tsql.h"
#include "tsql/typing.h"

int find_stored(ParquetColumns columns, Str name) {
    int found = -1;
    for (int i = 0; i < (int)columns.count; i++) {
        if (str_equal(columns.items[i].name, name)) return i;
        if (found < 0 && str_equal_fold(columns.items[i].name, name)) found = i;
    }
    return found;
}

bool blame_file(Diag *diag, Str path, bool ok) {
    if (ok) return true;
    Diag cause = *diag;
    diag_set(diag, cause.code, cause.pos, "%.*s: %s", STR_ARG(path), cause.message);
    diag_hint(diag, "%s", cause.hint);
    return false;
}

// The function of each of these kernels is named for its column.

static bool check_reals(Call *call) {
    bool wide = call->result.type.kind == TYPE_DOUBLE;
    EACH_ROW (row, call) {
        if (isfinite(wide ? ARG(call, 0, double)[row] : ARG(call, 0, float)[row])) continue;
        return FAIL(call->diag, E_OVERFLOW, NOWHERE,
                    "the column '%s' holds NaN or an infinity, which no T-SQL type can",
                    call->function->name);
    }
    memcpy(call->result.data, call->args[0].data, call->rows * type_width(call->result.type));
    return true;
}

static bool check_times(Call *call) {
    Type type = call->result.type;
    bool is_clock = tsql_is_time(type);
    int64_t least = is_clock ? 0 : (int64_t)type_min(type);
    int64_t most = is_clock ? DAY_US - 1 : (int64_t)type_max(type);
    EACH_ROW (row, call) {
        int64_t n =
            type.kind == TYPE_DATE ? ARG(call, 0, int32_t)[row] : ARG(call, 0, int64_t)[row];
        if (n >= least && n <= most) continue;
        return FAIL(call->diag, E_DATE_RANGE, NOWHERE, "the column '%s' holds a %s",
                    call->function->name,
                    is_clock ? "time outside the day" : "date outside the years 1 to 9999");
    }
    memcpy(call->result.data, call->args[0].data, call->rows * type_width(type));
    return true;
}

// Older writers store text as bare bytes.
static bool decode_text(Call *call) {
    EACH_ROW (row, call) {
        Str text = call_text(call, 0, row);
        if (utf8_prefix(text, (Cpu){0}) < text.len) {
            return FAIL(call->diag, E_CONVERSION, NOWHERE,
                        "the column '%s' holds %s, which is not UTF-8", call->function->name,
                        diag_show(text).text);
        }
        call_set_text(call, row, text);
    }
    return true;
}

// The stored value as one that the language's conversions can take.
static const Expr *admitted(Matching *m, const Expr *e, Field field) {
    Arena *arena = m->typer.arena;
    bool decodes = e->type.kind == TYPE_BINARY && field.type.kind == TYPE_STRING;
    if (m->language != &tsql_language && !decodes && !tsql_is_temporal(e->type)) return e;
    Kernel *kernel = decodes                                                 ? decode_text
                     : type_is_real(e->type)                                 ? check_reals
                     : tsql_is_temporal(e->type) && !tsql_is_offset(e->type) ? check_times
                                                                             : NULL;
    if (!kernel) return tsql_native(&m->typer, e);
    const Function *check = CLONE(arena, (Function){str_to_c(arena, field.name), .kernel = kernel,
                                                    .portable = &plain_function});
    return expr_call(arena, check, decodes ? NULLABLE(STRING) : e->type, EXPRS(arena, e), m->pos);
}

bool reads_stored(const Expr *value, int id) {
    EACH (arg, value->args) {
        if (reads_stored(*arg, id)) return true;
    }
    return value->kind == EXPR_COLUMN && value->column == id;
}

bool passes_stored(const Expr *value, int id) {
    value = expr_unwidened(value);
    if (value->kind == EXPR_CALL && value->function->kernel == check_times)
        return passes_stored(value->args.items[0], id);
    return value->kind == EXPR_COLUMN && value->column == id;
}

static bool convert_stored(Matching *m, size_t field_place, int place, const Expr **out) {
    Typer *t = &m->typer;
    Field field = m->fields.items[field_place];
    const Value *if_null = m->input->origins[field_place].if_empty;
    const ParquetColumn *stored = place < 0 ? NULL : &m->columns.items[place];
    if (stored && stored->unsupported) {
        diag_set(t->diag, E_UNSUPPORTED, m->pos, "the column %s is %s, which tarn cannot read",
                 diag_show(stored->name).text, stored->unsupported);
        diag_hint(t->diag, "A query that does not use this column can read the others.");
        return false;
    }
    *out = stored && stored->type.kind != TYPE_NULL ? admitted(m, m->stored.items[place], field)
                                                    : expr_null(t->arena, field.type);
    Column column = {.name = field.name, .type = field.type};
    column.type.nullable |= if_null != NULL;
    if (!m->language->store(t, *out, &column, m->pos, out))
        return blame_file(t->diag, str_format(t->arena, "column %.*s", STR_ARG(field.name)), false);
    if (!if_null) return true;
    Exprs choices = EXPRS(t->arena, *out, expr_constant(t->arena, *if_null, m->pos));
    *out = expr_coalesce(t->arena, field.type, choices, m->pos);
    return true;
}

// Columns go by position. Where their numbers differ, which PolyBase refused, they go by name if
// one side has all the other's names.
static bool choose_matching(const Matching *m, bool *by_name) {
    size_t declared = 0, named = 0;
    for (size_t i = 0; i < m->fields.count; i++) {
        if (m->input->origins[i].kind == FROM_FILE) continue;
        declared++;
        named += find_stored(m->columns, m->fields.items[i].name) >= 0;
    }
    bool counts_agree = declared == m->columns.count;
    *by_name = !m->input->width && named == MIN(declared, m->columns.count) &&
               (!counts_agree || m->is_table);
    if (m->input->width || counts_agree || *by_name) return true;
    diag_set(m->typer.diag, E_BAD_ROW, m->pos, "it has %zu columns, but %zu are declared",
             m->columns.count, declared);
    diag_hint(m->typer.diag, "Declare them all in their order, or some under their own names.");
    return false;
}

bool match_stored(Matching *m, Exprs *out) {
    bool by_name;
    TRY(choose_matching(m, &by_name));
    for (size_t i = 0; i < m->fields.count; i++) {
        Field field = m->fields.items[i];
        ColumnOrigin origin = m->input->origins[i];
        const Expr **value = PUSH(m->typer.arena, out);
        if (origin.kind == FROM_FILE) continue;
        int place = by_name || origin.kind == FROM_HEADER ? find_stored(m->columns, field.name)
                                                          : origin.index;
        if (place >= (int)m->columns.count) {
            return FAIL(m->typer.diag, E_BAD_ROW, m->pos, "it has no column %d, for %s", place + 1,
                        diag_show(field.name).text);
        }
        *value = expr_null(m->typer.arena, field.type);
        if (!m->live || m->live[i]) TRY(convert_stored(m, i, place, value));
    }
    return true;
}
