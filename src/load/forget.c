// What TRUNCATE of a target does to the tables and the state beside it.
#include "load/internal.h"

// Only the surrogate numbers outlast TRUNCATE.
static bool start_afresh(Load *l, Design *stored) {
    if (design_counts_keys(stored)) {
        TRY(run_keyed(l, (Stream){0}));
    } else {
        TRY(drop_if_there(l, l->parts[STATE].name));
    }
    for (Part part = HISTORY; part <= PARKED_ROWS; part++) {
        if (l->parts[part].table)
            TRY(catalog_truncate(l->binder->transaction, l->parts[part].table, NULL, l->diag));
    }
    stored->runs = stored->surveyed = stored->generation = 0;
    stored->reached = (Str){0};
    return design_write(l->binder, l->id, stored);
}

bool load_forget(LoadHost *host, const Statement *s, Diag *diag) {
    Binder *b = binder_open(host->arena, host->environment, NEW(host->arena, Job), diag);
    const Table *table;
    Design *stored;
    // The statement itself says what is wrong with its name.
    if (s->partitions.count || !bind_table(b, s->name, &table)) return true;
    if (!is_load_target(table)) return check_not_loaded(b, table, s->pos);
    TRY(design_read(b, table, &stored));
    Load *l = load_open(host, table->name, TASK_FREE, s->pos, diag);
    l->design = *stored;
    return tables_open(l, table) && start_afresh(l, stored) &&
           drop_if_there(l, hidden_name(l, "runs")) && drop_if_there(l, hidden_name(l, "files")) &&
           host->run(host, l->binder->job, &(int64_t){0}, diag);
}
