// LOOKUP: finds each row's member in a dimension, and decides what becomes of a row that has none.
#include "convert/tsql_time.h"
#include "expr/wire.h"
#include "load/key.h"
#include "load/member_index.h"

// A member that another statement has written twice would double its facts.
static bool check_members(Load *l, const Table *table, const Design *design, Pos pos) {
    Values key;
    if (table->layout.only_loads || design->surveyed == files_fingerprint(table)) return true;
    TRY(find_repeated_key(l, table, design->key, &key));
    if (!key.count) return true;
    diag_set(l->diag, E_DUPLICATE_KEY, pos,
             "cannot look up in %.*s, which has several rows with the key %s",
             STR_ARG(table->name.table), key_text(l->arena, key));
    diag_hint(l->diag, "Delete all but one, and run the load again.");
    return false;
}

static bool open_lookup(Load *l, const LookupDef *def, Lookup *out) {
    Binder *b = l->binder;
    const Table *table;
    Pos pos = def->dimension.items[0].pos;
    *out = (Lookup){.def = def};
    TRY(bind_table(b, def->dimension, &table) && design_read(b, table, &out->design));
    out->dimension = object_name_copy(l->arena, table->name);
    if (!out->design || !out->design->surrogate.len || str_equal(table->layout.load_id, l->id))
        return FAIL(
            l->diag, E_INVALID, pos,
            "LOOKUP needs a table that another load keeps with a SURROGATE KEY, which %.*s is not",
            STR_ARG(table->name.table));
    if (def->using.count != out->design->key.count)
        return FAIL(l->diag, E_INVALID, def->using.items[0].pos,
                    "USING has %zu columns, but the KEY of %.*s has %zu", def->using.count,
                    STR_ARG(table->name.table), out->design->key.count);
    if (def->on_missing == MISSING_INFER && out->design->is_calendar)
        return FAIL(l->diag, E_INVALID, pos, "cannot INFER days: load more DATES into %.*s",
                    STR_ARG(table->name.table));
    for (size_t i = 0; i < def->using.count + !!def->as_of.text.len; i++) {
        Name name = i < def->using.count ? def->using.items[i] : def->as_of;
        const LoadColumn *column = design_column(&l->design, name.text);
        if (!column)
            return FAIL(l->diag, E_UNKNOWN_COLUMN, name.pos, "the target does not store '%.*s'",
                        STR_ARG(name.text));
        APPEND(l->arena, &out->using, column->slot);
    }
    out->slot = design_column(&l->design, def->column.text)->slot;
    out->found_slot = slot_add(l, TYPE(INT64));
    return check_members(l, table, out->design, pos);
}

bool same_dimension(const Lookup *a, const Lookup *b) {
    return object_name_equal(a->dimension, b->dimension);
}

bool lookups_open(Load *l) {
    EACH (def, l->def->lookups) {
        Lookup made;
        TRY(open_lookup(l, def, &made));
        EACH (earlier, l->lookups) {
            if (same_dimension(earlier, &made) &&
                (earlier->def->on_missing == MISSING_INFER) != (def->on_missing == MISSING_INFER))
                return FAIL(l->diag, E_INVALID, def->column.pos,
                            "the lookups of %.*s must all say ON MISSING INFER, or none",
                            STR_ARG(made.dimension.table));
        }
        APPEND(l->arena, &l->lookups, made);
    }
    return true;
}

// A dimension's rows, each with the times that it answers for. A null end is open.
typedef struct {
    Rel *rel;
    Exprs key;
    const Expr *number, *from, *until;
    double rows;
} Members;

static bool member_column(Load *l, const Rel *rows, Str name, Type type, const Expr **out) {
    int place;
    TRY(bind_column_name(l->binder, fields_columns(l->arena, rows->fields), (Name){name, l->pos},
                         &place));
    *out = field_expr(l->arena, rows->fields.items[place]);
    return type.kind == TYPE_NULL || bind_assign(l->binder, *out, type, l->pos, out);
}

// A version answers until the next one starts, and the first for all earlier times.
static bool date_versions(Load *l, Members *m) {
    Binder *b = l->binder;
    const Expr *start, *end;
    TRY(member_column(l, m->rel, STR("valid_from"), NULLABLE(TIMESTAMP), &start) &&
        member_column(l, m->rel, STR("valid_to"), NULLABLE(TIMESTAMP), &end));
    static const Function lag = {.name = "LAG", .sql = "lag($1)"},
                          lead = {.name = "LEAD", .sql = "lead($1)"};
    Window window = {.from = FRAME_START, .to = FRAME_END};
    EACH (part, m->key)
        APPEND(l->arena, &window.partition, b->language->key(&b->typer, *part, false));
    APPEND(l->arena, &window.order, (SortKey){.value = start});
    APPEND(l->arena, &window.order, (SortKey){.value = end});
    APPEND(l->arena, &window.order, (SortKey){.value = m->number});
    window.call = expr_call(l->arena, &lead, start->type, EXPRS(l->arena, start), l->pos);
    m->until = rel_window(b->maker, &m->rel, window);
    window.call = expr_call(l->arena, &lag, start->type, EXPRS(l->arena, start), l->pos);
    const Expr *before = rel_window(b->maker, &m->rel, window);
    m->from = rel_extend(
        b->maker, &m->rel,
        expr_case(l->arena, start->type,
                  EXPRS(l->arena, expr_is_null(l->arena, before), before, start), l->pos));
    return true;
}

static bool read_members(Load *l, const Lookup *lookup, Members *out) {
    Binder *b = l->binder;
    const Table *table;
    TRY(catalog_open_table(b->transaction, lookup->dimension, &table, l->diag));
    *out = (Members){.rel = rel_rename(b->maker, table_scan(b, table, l->pos))};
    EACH (name, lookup->design->key)
        TRY(member_column(l, out->rel, *name, TYPE(NULL), PUSH(l->arena, &out->key)));
    EACH (file, table->files) out->rows += (double)file->rows;
    return member_column(l, out->rel, lookup->design->surrogate, NULLABLE(INT64), &out->number);
}

// Putting a large dimension's versions in order costs more than keeping a small batch.
static bool narrow_members(Load *l, Stream s, Exprs key, Members *m) {
    enum { LEAST_MEMBERS = 20000, MEMBERS_FOR_EACH_ROW = 4 };
    Binder *b = l->binder;
    if (m->rows < MAX(LEAST_MEMBERS, l->expected_rows * MEMBERS_FOR_EACH_ROW)) return true;
    Rel *wanted = rel_project(b->maker, s.rel, key, (Fields){0});
    Exprs tests = {0};
    for (size_t i = 0; i < key.count; i++)
        TRY(b->language->compare(&b->typer, OP_EQUAL, m->key.items[i],
                                 field_expr(l->arena, wanted->fields.items[i]), l->pos,
                                 PUSH(l->arena, &tests)));
    m->rel = join_on(b, JOIN_LEFT_SEMI, m->rel, wanted, expr_logic(l->arena, EXPR_AND, tests));
    return true;
}

static const Expr *either(Load *l, const Expr *a, const Expr *b) {
    return expr_logic(l->arena, EXPR_OR, EXPRS(l->arena, a, b));
}

static bool to_utc(Call *call) {
    EACH_ROW (row, call) {
        Value time = vector_get(&call->args[0], row);
        RESULT(call, int64_t)[row] = moment_utc(tsql_moment(&time));
    }
    return true;
}

// Versions start in UTC, and a cast would keep the local time. Text may have an offset too.
static bool instant_of(Load *l, const Expr *time, Pos pos, const Expr **out) {
    static const Function utc = {.name = "AS OF", .kernel = to_utc};
    if (!tsql_is_offset(time->type) && !tsql_is_text(time->type))
        return bind_assign(l->binder, time, NULLABLE(TIMESTAMP), pos, out);
    TRY(bind_assign(l->binder, time, type_nullable(tsql_datetimeoffset(MOST_FRACTION_DIGITS), true),
                    pos, &time));
    *out = expr_call(l->arena, &utc, NULLABLE(TIMESTAMP), EXPRS(l->arena, time), pos);
    return true;
}

// No time counts as the latest.
static bool answers_for(Load *l, const Lookup *lookup, Stream *s, Members *m, Exprs *tests) {
    const Expr *is_newest = expr_is_null(l->arena, m->until), *time;
    if (!lookup->def->as_of.text.len) {
        m->rel = rel_filter(l->binder->maker, m->rel, is_newest);
        return true;
    }
    TRY(instant_of(l, s->slots[lookup->using.items[lookup->using.count - 1]],
                   lookup->def->as_of.pos, &time));
    const Expr *latest =
        expr_constant(l->arena, value_integer(TYPE(TIMESTAMP), type_max(TYPE(TIMESTAMP))), l->pos);
    time =
        rel_extend(l->binder->maker, &s->rel,
                   expr_coalesce(l->arena, TYPE(TIMESTAMP), EXPRS(l->arena, time, latest), l->pos));
    APPEND(l->arena, tests,
           either(l, expr_is_null(l->arena, m->from),
                  expr_compare(l->arena, OP_LESS_EQUAL, false, m->from, time)));
    APPEND(l->arena, tests,
           either(l, is_newest, expr_compare(l->arena, OP_LESS, false, time, m->until)));
    return true;
}

// A string is not cut to the key's length, or it could find another's member.
static bool convert_key(Load *l, const Lookup *lookup, size_t part, Type type, Stream *s,
                        const Expr **out) {
    if (tsql_has_length(type)) {
        type.length = 0;
        type.flavor &= ~FLAVOR_FIXED;
    }
    TRY(bind_assign(l->binder, s->slots[lookup->using.items[part]], type_nullable(type, true),
                    lookup->def->using.items[part].pos, out));
    if ((*out)->kind != EXPR_COLUMN) *out = rel_extend(l->binder->maker, &s->rel, *out);
    return true;
}

// Leaves `*number` null if a join is needed, or is as good.
static bool find_by_index(Load *l, const Lookup *lookup, Stream *s, const Expr *key,
                          const Expr **number) {
    enum { LEAST_ROWS = 50000 };
    Binder *b = l->binder;
    Members m;
    const Function *index;
    if (l->host->only_plans || is_on_cluster(l) || !type_is_integer(key->type) ||
        key->type.kind == TYPE_UINT64)
        return true;
    TRY(read_members(l, lookup, &m));
    if (l->expected_rows < MAX(LEAST_ROWS, m.rows)) return true;
    TRY(bind_assign(b, m.key.items[0], NULLABLE(INT64), l->pos, m.key.items) &&
        bind_assign(b, key, NULLABLE(INT64), l->pos, &key) &&
        member_index_open(l, m.rel, m.key.items[0], m.number, &index));
    if (index)
        *number =
            rel_extend(b->maker, &s->rel,
                       expr_call(l->arena, index, NULLABLE(INT64), EXPRS(l->arena, key), l->pos));
    return true;
}

// `*key` is the member that each row looks for.
static bool join_members(Load *l, const Lookup *lookup, Stream *s, Exprs *key) {
    Binder *b = l->binder;
    Members m;
    Exprs tests = {0}, nulls = {0};
    TRY(read_members(l, lookup, &m));
    for (size_t i = 0; i < m.key.count; i++) {
        const Expr **part = PUSH(l->arena, key);
        TRY(convert_key(l, lookup, i, m.key.items[i]->type, s, part) &&
            b->language->compare(&b->typer, OP_EQUAL, *part, m.key.items[i], l->pos,
                                 PUSH(l->arena, &tests)));
        APPEND(l->arena, &nulls, expr_is_null(l->arena, *part));
    }
    const Expr *number = NULL;
    if (lookup->design->scd == 2 || lookup->design->scd == 6) {
        TRY(narrow_members(l, *s, *key, &m) && date_versions(l, &m) &&
            answers_for(l, lookup, s, &m, &tests));
    } else if (key->count == 1) {
        TRY(find_by_index(l, lookup, s, key->items[0], &number));
    }
    if (!number) {
        number = rel_extend(b->maker, &m.rel, m.number);
        s->rel = join_on(b, JOIN_LEFT, s->rel, m.rel, expr_logic(l->arena, EXPR_AND, tests));
    }
    const Expr *no_key =
        expr_constant(l->arena, value_integer(TYPE(INT64), NULL_KEY_NUMBER), l->pos);
    s->slots[lookup->found_slot] =
        expr_case(l->arena, NULLABLE(INT64),
                  EXPRS(l->arena, expr_logic(l->arena, EXPR_OR, nulls), no_key, number), l->pos);
    return true;
}

static bool fail_missing(Call *call) {
    Values key = {0};
    for (size_t i = 0; i < call->arg_count; i++)
        APPEND(call->arena, &key, vector_get(&call->args[i], 0));
    diag_set(call->diag, E_NOT_FOUND, NOWHERE, "cannot find the key %s in %s",
             key_text(call->arena, key), call->function->name);
    diag_hint(call->diag, "Load the dimension first, or choose another ON MISSING.");
    return false;
}

// FAIL comes before DROP, and DROP before PARK.
static const Expr *fate_of(Load *l, Stream s, const Exprs *keys) {
    const Expr *incoming = either(l, slot_equals(l, s, SLOT_ORIGIN, BATCH),
                                  slot_equals(l, s, SLOT_ORIGIN, PARKED_ROWS));
    const Expr *must_find = expr_logic(
        l->arena, EXPR_AND, EXPRS(l->arena, incoming, slot_equals(l, s, SLOT_KIND, KIND_ROW)));
    Exprs arms = EXPRS(l->arena, expr_not(l->arena, must_find), number_expr(l, FATE_LOAD));
    for (OnMissing action = MISSING_FAIL; action >= MISSING_PARK; action--) {
        EACH (lookup, l->lookups) {
            if (lookup->def->on_missing != action) continue;
            const Function *fail =
                CLONE(l->arena, (Function){.name = str_to_c(l->arena, lookup->dimension.table),
                                           .kernel = fail_missing,
                                           .portable = &plain_function});
            APPEND(l->arena, &arms, expr_is_null(l->arena, s.slots[lookup->found_slot]));
            APPEND(l->arena, &arms,
                   action == MISSING_FAIL
                       ? expr_call(l->arena, fail, TYPE(INT32), keys[lookup - l->lookups.items],
                                   lookup->def->column.pos)
                       : number_expr(l, action == MISSING_DROP ? FATE_DROP : FATE_PARK));
        }
    }
    if (arms.count == 2) return number_expr(l, FATE_LOAD);
    APPEND(l->arena, &arms, number_expr(l, FATE_LOAD));
    return expr_case(l->arena, TYPE(INT32), arms, l->pos);
}

bool lookups_join_keys(Load *l, Stream *s, Exprs **keys) {
    *keys = NEW_ARRAY(l->arena, Exprs, l->lookups.count);
    *s = stream_project(l, *s);
    for (size_t i = 0; i < l->lookups.count; i++)
        TRY(join_members(l, &l->lookups.items[i], s, &(*keys)[i]));
    s->slots[SLOT_FATE] = fate_of(l, *s, *keys);
    return true;
}

bool lookups_join(Load *l, Stream *s) {
    Exprs *keys;
    TRY(lookups_join_keys(l, s, &keys));
    *s = stream_project(l, *s);
    return true;
}

const Expr *lookup_number(Load *l, const Lookup *lookup, Stream s) {
    const Expr *orphan = expr_constant(l->arena, value_integer(TYPE(INT64), ORPHAN_NUMBER), l->pos);
    return expr_coalesce(l->arena, TYPE(INT64),
                         EXPRS(l->arena, s.slots[lookup->found_slot], orphan), l->pos);
}
