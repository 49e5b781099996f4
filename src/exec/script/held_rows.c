// A driver's executemany is one INSERT ... VALUES for each row. Inside a transaction, such rows are
// checked at once but wait in memory, and go into one file when anything else could see them.
#include "bind/tables/tables.h"
#include "exec/script/script.h"
#include "exec/values.h"

enum { MOST_HELD_BYTES = 8 << 20 };

typedef struct {
    ObjectName name;
    Tuples rows;
} HeldTable;

struct HeldRows {
    Arena *arena;
    LIST(HeldTable) tables;
    size_t bytes;
};

bool may_hold_rows(const Connection *c, const Statement *s) {
    TRY(c->goes_on && c->session.transaction_depth && !c->session.doomed);
    TRY(s->kind == STATEMENT_INSERT && s->query && s->query->kind == QUERY_VALUES &&
        !s->query->with.count);
    EACH (row, s->query->rows) {
        EACH (cell, *row) TRY(!node_reads_lake(*cell));
    }
    return true;
}

static void hold(Connection *c, ObjectName name, Tuples rows) {
    if (!c->held) {
        Arena *arena = arena_open(c->transaction_arena);
        c->held = CLONE(arena, (struct HeldRows){.arena = arena});
    }
    struct HeldRows *held = c->held;
    size_t place = 0;
    while (place < held->tables.count && !object_name_equal(held->tables.items[place].name, name))
        place++;
    if (place == held->tables.count)
        APPEND(held->arena, &held->tables,
               (HeldTable){.name = object_name_copy(held->arena, name)});
    EACH (row, rows) {
        Values copy = {NEW_ARRAY(held->arena, Value, row->count), 0, row->count};
        EACH (value, *row) {
            APPEND(held->arena, &copy, value_copy(held->arena, *value));
            held->bytes +=
                sizeof *value + (type_has_cells(value->type) && !value->null ? value->text.len : 0);
        }
        APPEND(held->arena, &held->tables.items[place].rows, copy);
    }
}

// Only the writer can tell whether a row has a partition to go to.
static bool can_wait(const Job *job) {
    const Write *write = job->writes.items;
    return job->writes.count == 1 && write->kind == WRITE_TABLE &&
           !write->table.table->layout.partition_columns.count;
}

static bool compute_rows(Work *work, const Statement *s, Diag *diag) {
    Job job;
    TRY(bind_job(work->arena, &work->environment, (Statements){(Statement *)s, 1, 1}, &job, diag));
    if (!can_wait(&job)) return work_run(work, &job, diag);
    Write *write = job.writes.items;
    ObjectName name = write->table.table->name;
    Tuples rows;
    *write = (Write){WRITE_RESULT, write->pos, .rows = write->rows,
                     .sink = values_sink_open(work->arena, false, &rows)};
    TRY(work_run(work, &job, diag));
    hold(work->connection, name, rows);
    return true;
}

bool run_held_insert(Frame *f, const Statement *s) {
    Connection *c = f->connection;
    if (c->held && c->held->bytes > MOST_HELD_BYTES) TRY(write_held_rows(c, f->diag));
    Work work;
    bool ok = work_begin(c, DIALECT_TSQL, c->outermost, true, &work, f->diag) &&
              compute_rows(&work, s, f->diag);
    ok = work_end(&work, ok, f->diag);
    note_request(c, s, work.environment.now_us, work.rows, ok);
    c->session.row_count = ok ? work.rows : 0;
    return ok;
}

static bool bind_held(Binder *b, const HeldTable *held, Pos pos) {
    TableTarget target = {0};
    TRY(catalog_open_table(b->transaction, held->name, &target.table, b->diag));
    Rel values = {.kind = REL_VALUES, .pos = pos};
    EACH (column, target.table->columns)
        APPEND(b->arena, &values.fields, rel_field(b->maker, column->name, column->type));
    EACH (row, held->rows) {
        Exprs *cells = PUSH(b->arena, &values.rows);
        EACH (value, *row) APPEND(b->arena, cells, expr_constant(b->arena, *value, pos));
    }
    return add_insert(b, target, rel_new(b->maker, values, NULL, NULL), pos);
}

bool write_held_rows(Connection *c, Diag *diag) {
    if (!c->held) return true;
    Work work;
    Job job;
    bool ok = work_begin(c, DIALECT_TSQL, c->outermost, true, &work, diag);
    Binder *b = binder_open(work.arena, &work.environment, &job, diag);
    EACH (table, c->held->tables) ok = ok && bind_held(b, table, c->outermost);
    TRY(work_end(&work, ok && work_run(&work, &job, diag), diag));
    arena_close(c->held->arena);
    c->held = NULL;
    return true;
}
