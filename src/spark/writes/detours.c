#include "spark/writes/detours.h"

#include "bind/tables/tables.h"
#include "catalog/delegation.h"
#include "plan/stages.h"
#include "spark/writes/internal.h"
#include "table/settle.h"
#include "table/spool.h"

typedef struct {
    Write write;  // As it was bound.
    IdentityUse identity;
    // The rows that are new, and a changer's others. Each has a table only if it is used.
    TableTarget spools[2];
} Detour;

struct Detours {
    Arena *arena;
    Environment *environment;
    LIST(Detour) list;
};

static bool lacks_boundaries(const Write *write) {
    const Layout *layout = target_layout(TARGET_OF(write));
    return layout->distribution == DISTRIBUTION_RANGE && !layout->buckets;
}

// Whether vertices may have some of its rows.
static bool reads_lake(const Binder *b, Rel *rel, Rels *seen) {
    EACH (other, *seen) TRY(*other != rel);
    APPEND(b->arena, seen, rel);
    EACH (input, rel->inputs) {
        if (reads_lake(b, *input, seen)) return true;
    }
    return rel->kind == REL_EXTRACT ||
           (rel->kind == REL_TABLE && table_suits_vertices(b->environment, rel->table));
}

// Sorted rows are numbered in their order, which a spool would lose.
static bool is_sorted(const Rel *rel) {
    while (rel->kind == REL_PROJECT) rel = rel->inputs.items[0];
    return rel->kind == REL_SORT;
}

// A copy of the projection, or of the union of such, that does not draw on the transaction.
static Rel *detach(RelMaker *m, Rel *rows, size_t place, IdentityUse *use) {
    if (rows->kind == REL_UNION) {
        Rels inputs = {0};
        EACH (input, rows->inputs) APPEND(m->arena, &inputs, detach(m, *input, place, use));
        return rel_set(m, REL_UNION, inputs);
    }
    if (rows->kind != REL_PROJECT) return rows;
    Exprs values = exprs_from(m->arena, rows->exprs.items, rows->exprs.count);
    values.items[place] = identity_detach(m->arena, values.items[place], use);
    return rel_project(m, rows->inputs.items[0], values, fields_renew(m, rows->fields));
}

static Rel *without_identity(RelMaker *m, const Write *write, IdentityUse *use) {
    int place = identity_place(write_table(write)->columns);
    Rel *rows = write->rows, *first = rows->kind == REL_UNION ? rows->inputs.items[0] : rows;
    if (place < 0 || rows->fields.count == first_value(write) || is_sorted(first)) return rows;
    return detach(m, rows, first_value(write) + (size_t)place, use);
}

static bool add_spool(Binder *b, Detour *d, size_t index, Rel *rows, Write *out) {
    Columns columns =
        spool_columns(b->arena, write_table(&d->write), d->write.kind == WRITE_CHANGES);
    TRY(spool_open(b->arena, b->transaction, b->environment->store, columns, &d->spools[index],
                   b->diag));
    *out = (Write){WRITE_TABLE,      d->write.pos, d->write.name, rows, .table = d->spools[index],
                   .uncounted = true};
    return true;
}

static bool divert(Binder *b, Detour *d, size_t place, Rel *rows) {
    Write *write = &b->job->writes.items[place], others;
    if (write->kind == WRITE_TABLE) return add_spool(b, d, 0, rows, write);
    const Expr *is_new =
        expr_is_null(b->arena, field_expr(b->arena, rows->fields.items[CHANGE_OLD_ROW]));
    TRY(add_spool(b, d, 0, rel_filter(b->maker, rows, is_new), write) &&
        add_spool(b, d, 1, rel_filter(b->maker, rows, expr_not(b->arena, is_new)), &others));
    APPEND(b->arena, &b->job->writes, others);
    return true;
}

static bool may_need_detour(const Binder *b, const Write *write) {
    TRY(write->kind == WRITE_TABLE || write->kind == WRITE_CHANGES);
    const Table *table = write_table(write);
    return !store_is_private(b->environment->store, table->folder) &&
           write->rows->fields.count > first_value(write) &&
           (identity_place(table->columns) >= 0 || lacks_boundaries(write)) &&
           reads_lake(b, write->rows, &(Rels){0});
}

bool detours_begin(Environment *environment, Job *job, Detours **out, Diag *diag) {
    Arena *arena = job->maker.arena;
    Binder *b = &(Binder){.arena = arena,
                          .environment = environment,
                          .transaction = environment->transaction,
                          .job = job,
                          .maker = &job->maker,
                          .diag = diag};
    Detours all = {arena, .environment = environment};
    for (size_t i = 0, count = job->writes.count; i < count; i++) {
        Detour d = {.write = job->writes.items[i]};
        if (!may_need_detour(b, &d.write)) continue;
        Rel *rows = job->writes.items[i].rows = without_identity(b->maker, &d.write, &d.identity);
        if (d.identity == IDENTITY_DRAWN || lacks_boundaries(&d.write)) TRY(divert(b, &d, i, rows));
        APPEND(arena, &all.list, d);
    }
    *out = all.list.count ? CLONE(arena, all) : NULL;
    return true;
}

// The spooled rows that are new, with their IDENTITY values if `numbers` has those.
static Rel *new_rows(Binder *b, const Detour *d, const Table *spool, const Function *numbers,
                     const Expr **row_id) {
    Rel *scan = rel_numbered_scan(b->maker, spool, d->write.pos);
    Exprs values = fields_exprs(b->arena, scan->fields);
    *row_id = values.items[--values.count];
    if (numbers) {
        Columns columns = write_table(&d->write)->columns;
        size_t place = (size_t)identity_place(columns);
        values.items[first_value(&d->write) + place] = expr_call(
            b->arena, numbers, columns.items[place].type, EXPRS(b->arena, *row_id), d->write.pos);
    }
    return rel_project(b->maker, scan, values, (Fields){0});
}

// Takes about `wanted` of the rows, wherever they lie.
static Rel *sample(Binder *b, Rel *rows, const Expr *row_id, int64_t count, int64_t wanted) {
    static const Function picks = {"sample", .sql = "(hash($1) % $2::UBIGINT = 0)"};
    if (count < 2 * wanted) return rows;
    const Expr *test =
        expr_call(b->arena, &picks, TYPE(BOOL),
                  EXPRS(b->arena, row_id, expr_count(b->arena, count / wanted)), rows->pos);
    return rel_project(b->maker, rel_filter(b->maker, rows->inputs.items[0], test), rows->exprs,
                       rows->fields);
}

static bool choose_boundaries(Binder *b, const Detour *d, const Table *spool,
                              const Function *numbers) {
    const TableTarget *target = TARGET_OF(&d->write);
    int64_t count = target_rows_before(&(TableTarget){.table = spool});
    Layout *layout = arena_copy(b->arena, target_layout(target), sizeof *layout);
    uint64_t bytes = (uint64_t)estimate_bytes(target->table, (double)count);
    layout->buckets = layout->declared_buckets
                          ? layout->declared_buckets
                          : settle_bucket_count(bytes / partitions_filled(&d->write));
    const Expr *row_id;
    Rel *rows = new_rows(b, d, spool, numbers, &row_id);
    rows = sample(b, rows, row_id, count, (int64_t)settle_sample_size(layout->buckets));
    Fields key = {0};
    EACH (part, layout->distribution_key)
        APPEND(b->arena, &key, rows->fields.items[first_value(&d->write) + (size_t)part->column]);
    Tuples keys;
    TRY(fetch_rows(b, rel_pick(b->maker, rows, key), &keys));
    layout->boundaries =
        settle_boundaries(b->arena, layout->distribution_key, keys, layout->buckets);
    insert_settle(target->insert, layout);
    return true;
}

// A scan that gives no row ids can be tarn's own.
static Rel *spooled_rows(Binder *b, const Detour *d, const Table *spool, const Function *numbers) {
    return numbers ? new_rows(b, d, spool, numbers, &(const Expr *){NULL})
                   : rel_scan(b->maker, spool, d->write.pos);
}

static bool resume(Binder *b, const Detour *d) {
    const Table *table = write_table(&d->write),
                *spool = d->spools[0].table ? spool_table(b->arena, d->spools) : NULL;
    const Function *numbers = NULL;
    if (d->identity == IDENTITY_GIVEN) {
        size_t place =
            (size_t)identity_place(table->columns) + (spool ? first_value(&d->write) : 0);
        TRY(identity_skip_files(
            b, table, spool ? spool->files : insert_files(TARGET_OF(&d->write)->insert), place));
    }
    if (!spool) return true;
    TRY(d->identity != IDENTITY_DRAWN || identity_for_files(b, table, spool->files, &numbers));
    TRY(!spool->files.count || !lacks_boundaries(&d->write) ||
        choose_boundaries(b, d, spool, numbers));
    Rels parts = {0};
    APPEND(b->arena, &parts, spooled_rows(b, d, spool, numbers));
    if (d->spools[1].table)
        APPEND(b->arena, &parts, spooled_rows(b, d, spool_table(b->arena, &d->spools[1]), NULL));
    Write write = d->write;
    write.rows = rel_set(b->maker, REL_UNION, parts);
    APPEND(b->arena, &b->job->writes, write);
    return true;
}

bool detours_end(Detours *detours, Job *out, Diag *diag) {
    Binder *b = binder_open(detours->arena, detours->environment, out, diag);
    EACH (detour, detours->list) TRY(diag_at(diag, detour->write.pos, resume(b, detour)));
    return true;
}
