// SET of a connection's options.
#include <ctype.h>

#include "exec/script/script.h"

typedef bool SetOption(Frame *f, Str value, Pos pos);

static bool set_first_weekday(Frame *f, Str value, Pos pos) {
    if (!words_contain("1 2 3 4 5 6 7", value, false))
        return FAIL(f->diag, E_BAD_ARGUMENT, pos, "DATEFIRST takes 1 to 7, not %s",
                    diag_show(value).text);
    f->connection->session.dates.first_weekday = value.ptr[0] - '0';
    return true;
}

static bool set_date_order(Frame *f, Str value, Pos pos) {
    if (!words_contain("mdy dmy ymd ydm myd dym", value, true))
        return FAIL(f->diag, E_BAD_ARGUMENT, pos, "DATEFORMAT takes an order such as dmy, not %s",
                    diag_show(value).text);
    for (size_t i = 0; i < value.len; i++)
        f->connection->session.dates.order[i] = (char)tolower(value.ptr[i]);
    return true;
}

static bool set_language(Frame *f, Str value, Pos pos) {
    (void)value;
    return set_first_weekday(f, STR("7"), pos) && set_date_order(f, STR("mdy"), pos);
}

static bool set_no_execute(Frame *f, Str value, Pos pos) {
    (void)pos;
    f->connection->no_execute = str_equal_fold(value, STR("ON"));
    return true;
}

static const struct {
    const char *names;
    const char *values;  // Those that tarn takes; null for any.
    SetOption *set;      // Null if none of them changes a result.
} options[] = {
    {"DATEFIRST", NULL, set_first_weekday},
    {"DATEFORMAT", NULL, set_date_order},
    {"LANGUAGE", "us_english English", set_language},
    {"NOEXEC", "ON OFF", set_no_execute},
    {"ANSI_NULLS ANSI_PADDING ANSI_WARNINGS ARITHABORT CONCAT_NULL_YIELDS_NULL QUOTED_IDENTIFIER "
     "ANSI_NULL_DFLT_ON",
     "ON", NULL},
    {"ANSI_NULL_DFLT_OFF ARITHIGNORE FMTONLY IMPLICIT_TRANSACTIONS NUMERIC_ROUNDABORT PARSEONLY "
     "SHOWPLAN_ALL SHOWPLAN_TEXT SHOWPLAN_XML",
     "OFF", NULL},
    {"ROWCOUNT", "0", NULL},
    {"NOCOUNT XACT_ABORT CURSOR_CLOSE_ON_COMMIT DEADLOCK_PRIORITY LOCK_TIMEOUT TEXTSIZE FORCEPLAN "
     "QUERY_GOVERNOR_COST_LIMIT RESULT_SET_CACHING RECOMMENDATIONS QUERY_DIAGNOSTICS STATISTICS",
     NULL, NULL},
};

bool run_set_option(Frame *f, const Statement *s) {
    Name name = s->name.items[0];
    Str value;
    TRY(compute_text(f, f->arena, s->value, &value));
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (!words_contain(options[i].names, name.text, true)) continue;
        if (options[i].values && !words_contain(options[i].values, value, true)) break;
        return !options[i].set || options[i].set(f, value, s->value->pos);
    }
    return fail_unsupported(
        f->diag, name.pos,
        str_format(f->arena, "SET %.*s %.*s", STR_ARG(name.text), STR_ARG(value)).ptr);
}

static bool set_identity_insert(Frame *f, Work *work, const Statement *s) {
    Session *session = &f->connection->session;
    const Table *table;
    TRY(bind_table_name(work->arena, &work->environment, s->name, &table, f->diag));
    bool has_identity = false, is_on = session->identity_insert == table->stamp.id;
    EACH (column, table->columns) has_identity |= column->identity.step != 0;
    if (!has_identity)
        return FAIL(f->diag, E_NO_IDENTITY, s->pos, "%.*s has no IDENTITY column",
                    STR_ARG(table->name.table));
    if (s->on || is_on) session->identity_insert = s->on ? table->stamp.id : 0;
    return true;
}

bool run_identity_insert(Frame *f, const Statement *s) {
    Connection *c = f->connection;
    Work work;
    bool ok = work_begin(c, DIALECT_TSQL, c->outermost, true, &work, f->diag) &&
              set_identity_insert(f, &work, s);
    return work_end(&work, ok, f->diag);
}
