// INSERT BULK runs twice: to announce the rows, and in the next request with them.
#include "bind/remote/remote.h"
#include "exec/script/script.h"

bool run_insert_bulk(Frame *f, const Statement *s) {
    Connection *c = f->connection;
    if (!c->goes_on) {
        diag_set(f->diag, E_UNSUPPORTED, s->pos, "INSERT BULK needs a client that sends the rows");
        diag_hint(f->diag, "COPY INTO loads a file.");
        return false;
    }
    if (c->session.doomed) return fail_doomed(f, s->pos);
    Work work;
    Job job;
    bool ok = work_begin(c, DIALECT_TSQL, c->outermost, true, &work, f->diag) &&
              bind_bulk_load(binder_open(work.arena, &work.environment, &job, f->diag), s,
                             f->bulk_rows) &&
              (!f->bulk_rows || work_run(&work, &job, f->diag));
    ok = work_end(&work, ok, f->diag);
    c->session.row_count = ok ? MAX(work.rows, 0) : 0;
    c->bulk_insert.len = 0;
    if (f->bulk_rows) note_request(c, s, work.environment.now_us, work.rows, ok);
    if (ok && !f->bulk_rows) builder_add(&c->bulk_insert, s->text);
    return ok;
}
