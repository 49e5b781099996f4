// ENABLE CHANGE_TRACKING, CHANGETABLE and the functions that go with them.
#include "bind/change/tracking.h"

#include "base/flavor.h"
#include "bind/system/system.h"
#include "catalog/feed.h"
#include "delta/types.h"

bool tracked_key(Binder *b, const Table *table, Pos pos, Ints *out) {
    *out = (Ints){0};
    EACH (name, table->layout.tracking.key)
        TRY(bind_key_column(b, table->columns, (Name){*name, pos}, out));
    return true;
}

static bool find_key(Binder *b, const Table *table, Strs *out) {
    EACH (note, table->layout.notes) {
        EACH (part, note->kind == NOTE_PRIMARY_KEY ? note->columns : (Key){0})
            APPEND(b->arena, out, table->columns.items[part->column].name);
    }
    const Definition *load = NULL;
    if (!out->count && table->layout.load_id.len)
        TRY(catalog_find_definition(
            b->transaction, (ObjectName){STR(STATE_DATABASE), STR("dbo"), table->layout.load_id},
            DEFINITION_LOAD, &load, b->diag));
    for (Str name;
         load &&
         (name = definition_property(load, str_format(b->arena, "key %zu", out->count).ptr)).ptr;)
        APPEND(b->arena, out, name);
    return true;
}

static bool check_feed_names(Binder *b, Columns columns, Pos pos) {
    EACH (column, columns) {
        if (words_contain(CHANGE_TYPE_COLUMN " _commit_version _commit_timestamp", column->name,
                          true))
            return FAIL(b->diag, E_NAME_TAKEN, pos,
                        "Delta's change data feed needs the column name '%.*s' for itself",
                        STR_ARG(column->name));
    }
    return true;
}

bool check_tracking_survives(Binder *b, const Table *table, Columns columns, Pos pos) {
    Ints key;
    TRY(tracked_key(b, table, pos, &key));
    EACH (place, key) {
        Type old = table->columns.items[*place].type;
        Str name = table->columns.items[*place].name;
        bool stays = false;
        EACH (column, columns) {
            stays |= str_equal(column->name, name) &&
                     (type_same(column->type, old) || delta_type_extends(column->type, old));
        }
        if (stays) continue;
        diag_set(b->diag, E_COLUMN_IN_USE, pos,
                 "cannot drop, rename or retype '%.*s', the key by which changes are tracked",
                 STR_ARG(name));
        diag_hint(b->diag, "First use ALTER TABLE ... DISABLE CHANGE_TRACKING.");
        return false;
    }
    return !table->layout.tracking.feeds || check_feed_names(b, columns, pos);
}

static bool start_tracking(Binder *b, const Table *table, Pos pos, Tracking *out) {
    *out = (Tracking){.feeds = true, .since = transaction_version(b->transaction)};
    TRY(find_key(b, table, &out->key));
    TRY(check_feed_names(b, table->columns, pos));
    if (table->layout.partition_columns.count || str_is(table->name.database, TEMP_DATABASE))
        return fail_unsupported(
            b->diag, pos,
            "change tracking of #temp tables, or of tables that are partitioned by value,");
    if (out->key.count) return true;
    diag_set(b->diag, E_INVALID, pos, "change tracking needs a key, and %.*s has none",
             STR_ARG(table->name.table));
    diag_hint(b->diag,
              "Add a PRIMARY KEY NONCLUSTERED (...) NOT ENFORCED, or load the table with a KEY.");
    return diag_number(b->diag, 4997);
}

bool bind_tracking(Binder *b, const Statement *s) {
    const Table *table;
    TRY(bind_table(b, s->name, &table));
    Layout layout = table->layout;
    if (s->on == (layout.tracking.key.count > 0)) {
        return FAIL_AS(s->on ? 4996 : 4998, b->diag, E_INVALID, s->pos,
                       "change tracking of %.*s is %s", STR_ARG(table->name.table),
                       s->on ? "on already" : "not on");
    }
    layout.tracking = (Tracking){0};
    return (!s->on || start_tracking(b, table, s->pos, &layout.tracking)) &&
           catalog_alter_table(b->transaction, table, table->columns, &layout, &table, b->diag);
}

// Of a key's rows that come or go. Within a commit, those that go are first.
typedef struct {
    Binder *binder;
    const Table *table;
    Columns key;
    Rels parts;
} Events;

// Each event is the key, the version, and its turn: twice its commit's place, plus 1 if a row came.
static void add_events(Events *e, DataFiles files, int64_t version, int64_t turn, bool has_types) {
    static const Function turn_by_type = {
        .name = "turn", .sql = "$1 + ($2 IN ('insert', 'update_postimage'))::BIGINT"};
    Binder *b = e->binder;
    if (!files.count && e->parts.count) return;
    Rel *rows =
        scan_table_files(b, e->table, (Columns){e->key.items, e->key.count - !has_types, 0}, files);
    Exprs values = fields_exprs(b->arena, rows->fields);
    const Expr *place = expr_count(b->arena, turn);
    if (has_types) {
        const Expr *type = values.items[--values.count];
        place =
            expr_call(b->arena, &turn_by_type, TYPE(INT64), EXPRS(b->arena, place, type), NOWHERE);
    }
    EACH (part, values)
        rows = rel_filter(b->maker, rows, expr_not(b->arena, expr_is_null(b->arena, *part)));
    APPEND(b->arena, &values, expr_count(b->arena, version));
    APPEND(b->arena, &values, place);
    APPEND(b->arena, &e->parts, rel_project(b->maker, rows, values, (Fields){0}));
}

static bool read_events(Binder *b, const Table *table, int64_t since, Pos pos, Rel **out) {
    int64_t began = table->layout.tracking.since, start;
    Events e = {.binder = b, .table = table};
    FeedCommits commits;
    Ints key;
    TRY(tracked_key(b, table, pos, &key) &&
        catalog_read_feed(b->transaction, table, MAX(since, began), b->arena, &commits, &start,
                          b->diag));
    if (since > began && since < start) {
        diag_set(
            b->diag, E_INVALID, pos,
            "the changes of %.*s since version %lld are lost, as it was renamed at version %lld",
            STR_ARG(table->name.table), (long long)since, (long long)start);
        diag_hint(b->diag,
                  "Read the whole table again, as after CHANGE_TRACKING_MIN_VALID_VERSION.");
        return false;
    }
    EACH (place, key)
        APPEND(b->arena, &e.key,
               (Column){.name = table->columns.items[*place].name,
                        .type = type_nullable(table->columns.items[*place].type, true)});
    APPEND(b->arena, &e.key, (Column){.name = STR(CHANGE_TYPE_COLUMN), .type = NULLABLE(STRING)});
    add_events(&e, (DataFiles){0}, 0, 0, false);
    for (size_t i = 0; i < commits.count; i++) {
        const FeedCommit *commit = &commits.items[commits.count - 1 - i];
        add_events(&e, commit->changes, commit->version, 2 * (int64_t)i, true);
        add_events(&e, commit->removed, commit->version, 2 * (int64_t)i, false);
        add_events(&e, commit->added, commit->version, 2 * (int64_t)i + 1, false);
    }
    *out = rel_set(b->maker, REL_UNION, e.parts);
    return true;
}

static bool bind_tracked(Binder *b, Names name, const Table **out) {
    TRY(bind_table(b, name, out));
    if ((*out)->layout.tracking.key.count) return true;
    diag_set(b->diag, E_INVALID, name.items[0].pos, "change tracking of %.*s is not on",
             STR_ARG((*out)->name.table));
    diag_hint(b->diag, "Use ALTER TABLE ... ENABLE CHANGE_TRACKING.");
    return diag_number(b->diag, 22105);
}

static const struct {
    const char *name;
    Type type;
    Function function;  // Of the version and the turn.
} summaries[] = {
    {"SYS_CHANGE_VERSION", {.kind = TYPE_INT64}, {.sql = "max($1)", .aggregate = true}},
    {"SYS_CHANGE_CREATION_VERSION",
     {.kind = TYPE_INT64, .nullable = true},
     {.sql = "CASE WHEN min($2) % 2 = 1 THEN min($1) END", .aggregate = true}},
    {"SYS_CHANGE_OPERATION",
     {.kind = TYPE_STRING, .flavor = FLAVOR_FIXED, .length = 1},
     {.sql = "CASE WHEN max($2) % 2 = 0 THEN 'D' WHEN min($2) % 2 = 1 THEN 'I' ELSE 'U' END",
      .aggregate = true}},
    {"SYS_CHANGE_COLUMNS", {.kind = TYPE_BINARY, .nullable = true, .length = 4100}, {0}},
    {"SYS_CHANGE_CONTEXT", {.kind = TYPE_BINARY, .nullable = true, .length = 128}, {0}},
};

bool bind_change_table(Binder *b, const Query *query, Rel **out) {
    const Table *table;
    Value since;
    TRY(bind_tracked(b, query->name, &table) &&
        bind_constant(b, query->arguments.items[0], NULLABLE(INT64), &since) &&
        read_events(b, table, since.null ? 0 : (int64_t)since.integer, query->pos, out));
    Exprs events = fields_exprs(b->arena, (*out)->fields),
          key = {events.items, events.count - 2, 0}, values = {0};
    Fields fields = {0};
    for (size_t i = 0; i < COUNT_OF(summaries); i++) {
        APPEND(b->arena, &fields,
               rel_field(b->maker, str_from(summaries[i].name), summaries[i].type));
        APPEND(b->arena, &values,
               summaries[i].function.sql
                   ? expr_call(b->arena, &summaries[i].function, summaries[i].type,
                               (Exprs){events.items + key.count, 2, 0}, query->pos)
                   : expr_null(b->arena, summaries[i].type));
    }
    for (size_t i = 0; i < key.count; i++) {
        APPEND(b->arena, &fields,
               rel_field(b->maker, table->layout.tracking.key.items[i], key.items[i]->type));
        APPEND(b->arena, &values, key.items[i]);
    }
    TRY(bind_grouping(b, NULL, key, values, out));
    *out = rel_project(b->maker, *out, values, fields);
    return true;
}

bool is_tracking_function(Str name) {
    return words_contain("CHANGE_TRACKING_CURRENT_VERSION CHANGE_TRACKING_MIN_VALID_VERSION", name,
                         true);
}

static bool least_valid_version(Binder *b, const Node *argument, Value *out) {
    const Table *table;
    FeedCommits commits;
    int64_t start;
    TRY(bind_constant(b, argument, NULLABLE(INT32), out) &&
        find_table_by_id(b, out->null ? 0 : (int32_t)out->integer, &table));
    *out = value_null(TYPE(INT64));
    if (!table || !table->layout.tracking.key.count) return true;
    TRY(catalog_read_feed(b->transaction, table, table->layout.tracking.since, b->arena, &commits,
                          &start, b->diag));
    *out = value_integer(NULLABLE(INT64), MAX(start, table->layout.tracking.since));
    return true;
}

bool bind_tracking_function(Binder *b, const Node *call, const Expr **out) {
    Name name = call->operands.items[0]->name;
    *out = NULL;
    if (!is_tracking_function(name.text)) return true;
    size_t wanted = str_equal_fold(name.text, STR("CHANGE_TRACKING_MIN_VALID_VERSION"));
    if (call->operands.count - 1 != wanted)
        return FAIL(b->diag, E_ARGUMENT_COUNT, name.pos, "%.*s takes %s argument",
                    STR_ARG(name.text), wanted ? "one" : "no");
    Value version = value_integer(NULLABLE(INT64), transaction_version(b->transaction));
    const Scope *scope = b->scope;
    if (wanted) TRY(least_valid_version(b, call->operands.items[1], &version));
    b->scope = scope;
    *out = expr_constant(b->arena, version, name.pos);
    return true;
}
