// Runs PUBLISH. The lake is only read, so the one remote commit decides everything.
#include "bind/remote/remote.h"
#include "exec/script/script.h"
#include "load/design.h"
#include "remote/publication.h"

typedef struct {
    Frame *frame;
    const Statement *statement;
    Arena *arena;
    DataSource source;
    RemoteName name;
    Publication *publication;
    int64_t rows;
} Publish;

typedef bool Phase(Publish *p, Work *work, Binder *b);

// Each phase has a snapshot of its own.
static bool run_phase(Publish *p, Phase *phase) {
    Connection *c = p->frame->connection;
    Diag *diag = p->frame->diag;
    Work work;
    Job job;
    bool ok = work_begin(c, DIALECT_TSQL, c->outermost, true, &work, diag);
    if (ok) {
        Binder *b = binder_open(p->arena, &work.environment, &job, diag);
        b->statement = p->statement;
        ok = phase(p, &work, b);
    }
    return work_end(&work, diag_at(diag, p->statement->pos, ok), diag);
}

static bool find_server(Publish *p, Work *work, Binder *b) {
    const Statement *s = p->statement;
    const Table *table;
    ObjectName place;
    Names database = {&(Name){work->environment.place.database, s->pos}, 1, 1};
    Value name;
    TRY(bind_table(b, s->name, &table) && bind_existing(b, database, LEVEL_DATABASE, &place) &&
        bind_remote_source(b, place.database, s->alias.text, s->alias.pos, &p->source));
    if (!p->source.location.len) {
        diag_set(b->diag, E_NOT_PUBLISHABLE, s->alias.pos,
                 "the data source '%.*s' is not a database", STR_ARG(s->alias.text));
        diag_hint(b->diag, "CREATE EXTERNAL TABLE AS SELECT writes files.");
        return false;
    }
    TRY(bind_constant(b, s->value, NULLABLE(STRING), &name));
    return diag_at(b->diag, s->value->pos,
                   remote_name_parse(p->arena, name.null ? STR("") : str_copy(p->arena, name.text),
                                     &p->name, b->diag));
}

static void add_key_column(Binder *b, Edition *e, Str name) {
    for (size_t i = 0; i < e->columns.count; i++) {
        if (str_equal_fold(e->columns.items[i].name, name)) APPEND(b->arena, &e->key, (int)i);
    }
}

// Versions with no surrogate key are told apart by their start, which two of them may share. A
// history table is distributed by its load's key.
static bool choose_key(Binder *b, const Table *table, Edition *e) {
    Design *design = NULL;
    if (is_load_target(table)) TRY(design_read(b, table, &design));
    if (design && design->surrogate.len) {
        add_key_column(b, e, design->surrogate);
    } else if (design) {
        EACH (name, design->key) add_key_column(b, e, *name);
    } else if (table->layout.load_id.len) {
        EACH (part, table->layout.distribution_key) APPEND(b->arena, &e->key, part->column);
    }
    bool has_versions =
        e->key.count &&
        (!design || (!design->surrogate.len && design_has_versions(design) && design->scd != 4));
    if (has_versions) add_key_column(b, e, STR("valid_from"));
    EACH (note, table->layout.notes) {
        if (note->kind != NOTE_PRIMARY_KEY || e->key.count) continue;
        EACH (part, note->columns) APPEND(b->arena, &e->key, part->column);
    }
    e->key_is_unique = e->key.count && !has_versions;
    return true;
}

static bool send_rows(Publish *p, Work *work, Binder *b, Rel *rows, Sink *sink) {
    b->job->writes.count = 0;
    APPEND(b->arena, &b->job->writes,
           (Write){.kind = WRITE_RESULT, .pos = p->statement->pos, .rows = rows, .sink = sink});
    TRY(work_run(work, b->job, b->diag));
    p->rows = (int64_t)sink->rows_written;
    return true;
}

// `*done` stays false if only all rows will do.
static bool send_changes(Publish *p, Work *work, Binder *b, const Table *table, const Edition *e,
                         Holding held, bool *done) {
    FileChanges files;
    *done =
        str_equal(held.fingerprint, e->fingerprint) && held.first_new_column == e->columns.count;
    if (*done || !held.fingerprint.len ||
        !table_changes_since(b->transaction, table, (TableVersion){held.version, held.fingerprint},
                             b->arena, &files) ||
        held.first_new_column < files.old_column_count)
        return true;
    TRY(send_rows(p, work, b, bind_row_changes(b, files, e->key, p->statement->pos),
                  publication_take_changes(p->publication)));
    *done = publication_matched(p->publication);
    return true;
}

static bool send_table(Publish *p, Work *work, Binder *b) {
    const Statement *s = p->statement;
    const Table *table;
    TRY(bind_table(b, s->name, &table));
    TableVersion version = table_version(b->transaction, table, b->arena);
    Edition edition = {object_text(b->arena, table->name), version.number, version.fingerprint,
                       .columns = table->columns};
    Holding held;
    Sink *sink;
    bool done;
    TRY(choose_key(b, table, &edition) &&
        publication_prepare(p->publication, &edition, s->on, &held, b->diag) &&
        send_changes(p, work, b, table, &edition, held, &done));
    TRY(done || (publication_take_all(p->publication, &sink, b->diag) &&
                 send_rows(p, work, b, table_scan(b, table, s->pos), sink)));
    return publication_commit(p->publication, b->diag);
}

// The table is read only once the remote one is locked, so no publisher follows a newer one.
bool run_publish(Frame *f, const Statement *s) {
    Connection *c = f->connection;
    if (c->session.transaction_depth) {
        diag_set(f->diag, E_IN_TRANSACTION, s->pos,
                 "cannot PUBLISH inside a transaction, as a ROLLBACK could not take it back");
        diag_hint(f->diag, "COMMIT first.");
        return false;
    }
    Publish p = {f, s, .arena = arena_open(c->arena)};
    int64_t start_us = connection_now_us(c);
    Remote *remote;
    bool ok = run_phase(&p, find_server) &&
              diag_at(f->diag, s->pos,
                      data_source_connect(p.arena, c->runtime, &p.source, &remote, f->diag) &&
                          publication_begin(p.arena, remote, p.name, &p.publication, f->diag)) &&
              run_phase(&p, send_table);
    arena_close(p.arena);
    note_request(c, s, start_us, p.rows, ok);
    c->session.row_count = ok ? p.rows : 0;
    return ok;
}
