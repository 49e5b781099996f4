// The jobs of a run, one after another in one transaction.
#include "load/internal.h"

static void start_job(Load *l) {
    l->binder = binder_open(l->arena, l->host->environment, NEW(l->arena, Job), l->diag);
    l->binder->statement = l->statement;
}

Load *load_open(LoadHost *host, ObjectName target, LoadTask task, Pos pos, Diag *diag) {
    Load *l =
        CLONE(host->arena,
              (Load){.host = host, .arena = host->arena, .diag = diag, .pos = pos, .task = task});
    l->parts[TARGET].name = object_name_copy(l->arena, target);
    start_job(l);
    return l;
}

// What an earlier job opened is out of date.
static bool reopen(Load *l) {
    l->read = NULL;
    for (Part part = TARGET; part < PARTS; part++) {
        if (l->parts[part].table)
            TRY(find_table(l->binder, l->parts[part].name, &l->parts[part].table));
    }
    return true;
}

bool load_flush(Load *l, int64_t *rows) {
    if (l->host->only_plans) return reopen(l);
    TRY(l->host->run(l->host, l->binder->job, rows ? rows : &(int64_t){0}, l->diag));
    start_job(l);
    return reopen(l);
}

Forecast load_forecast(Load *l, Rel *query, const Rel *scan) {
    APPEND(l->arena, &l->binder->job->writes, (Write){WRITE_RESULT, l->pos, .rows = query});
    Forecast forecast = l->host->forecast(l->host, l->binder->job, scan);
    start_job(l);
    return forecast;
}

bool load_share_job(Load *l, const Load *other) {
    l->binder = other->binder;
    return reopen(l);
}

void add_sink(Load *l, Rel *rows, const Expr *value, Sink *sink) {
    Binder *b = l->binder;
    APPEND(l->arena, &b->job->writes,
           (Write){WRITE_RESULT, l->pos,
                   .rows = rel_project(b->maker, rows, EXPRS(l->arena, value), (Fields){0}),
                   .sink = sink, .uncounted = true});
}

void add_summary(Load *l, Rel *rows, const Expr *value, Summary *summary) {
    add_sink(l, rows, value, &summary->sink);
    last_write(l)->summary = summary;
}
