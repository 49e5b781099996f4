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

static bool read_number(Frame *f, Str text, Pos pos, int least, int32_t *out) {
    Value number;
    Node literal = {.kind = NODE_LITERAL, .pos = pos, .value = value_text(TYPE(STRING), text)};
    TRY(compute_value(f, f->arena, &literal, TYPE(INT32), &number));
    *out = (int32_t)number.integer;
    return *out >= least ||
           FAIL(f->diag, E_BAD_ARGUMENT, pos, "this option cannot be below %d", least);
}

static bool set_most_rows(Frame *f, Str value, Pos pos) {
    int32_t rows;
    TRY(read_number(f, value, pos, 0, &rows));
    f->connection->session.options.most_rows = rows;
    return true;
}

// 0 stands for SQL Server's default, and -1 for no limit.
static bool set_text_size(Frame *f, Str value, Pos pos) {
    enum { DEFAULT_BYTES = 4096 };
    int32_t bytes;
    TRY(read_number(f, value, pos, -1, &bytes));
    f->connection->session.options.text_size = bytes ? MAX(bytes, 0) : DEFAULT_BYTES;
    return true;
}

static bool set_lock_timeout(Frame *f, Str value, Pos pos) {
    int32_t timeout_ms;
    TRY(read_number(f, value, pos, -1, &timeout_ms));
    f->connection->session.options.lock_timeout_ms = timeout_ms;
    return true;
}

typedef struct {
    const char *names;
    const char *values;  // Those that tarn takes; null for any.
    // It has neither if none of them changes a result.
    SetOption *set;
    unsigned bit;
} OptionRule;

static const OptionRule options[] = {
    {"DATEFIRST", .set = set_first_weekday},
    {"DATEFORMAT", .set = set_date_order},
    {"LANGUAGE", "us_english English", .set = set_language},
    {"ROWCOUNT", .set = set_most_rows},
    {"TEXTSIZE", .set = set_text_size},
    {"LOCK_TIMEOUT", .set = set_lock_timeout},
    {"NOEXEC", "ON OFF", .bit = SWITCH_NOEXEC},
    {"PARSEONLY", "ON OFF", .bit = SWITCH_PARSEONLY},
    {"FMTONLY", "ON OFF", .bit = SWITCH_FMTONLY},
    {"NOCOUNT", "ON OFF", .bit = SWITCH_NOCOUNT},
    {"XACT_ABORT", "ON OFF", .bit = SWITCH_XACT_ABORT},
    {"IMPLICIT_TRANSACTIONS", "ON OFF", .bit = SWITCH_IMPLICIT_TRANSACTIONS},
    {"ANSI_DEFAULTS", "ON", .bit = SWITCH_IMPLICIT_TRANSACTIONS},
    {"ANSI_NULLS ANSI_PADDING ANSI_WARNINGS ARITHABORT CONCAT_NULL_YIELDS_NULL QUOTED_IDENTIFIER "
     "ANSI_NULL_DFLT_ON",
     .values = "ON"},
    {"ANSI_NULL_DFLT_OFF ARITHIGNORE NUMERIC_ROUNDABORT SHOWPLAN_ALL SHOWPLAN_TEXT "
     "SHOWPLAN_XML",
     .values = "OFF"},
    {.names = "CURSOR_CLOSE_ON_COMMIT NO_BROWSETABLE DEADLOCK_PRIORITY FORCEPLAN "
              "QUERY_GOVERNOR_COST_LIMIT "
              "RESULT_SET_CACHING RECOMMENDATIONS QUERY_DIAGNOSTICS STATISTICS"},
};

static bool apply(Frame *f, const OptionRule *option, Str value, Pos pos) {
    unsigned *switches = &f->connection->session.options.switches;
    *switches =
        str_equal_fold(value, STR("ON")) ? *switches | option->bit : *switches & ~option->bit;
    return !option->set || option->set(f, value, pos);
}

bool run_set_option(Frame *f, const Statement *s) {
    Name name = s->name.items[0];
    Str value;
    TRY(compute_text(f, f->arena, s->value, &value));
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (!words_contain(options[i].names, name.text, true)) continue;
        if (options[i].values && !words_contain(options[i].values, value, true)) break;
        return apply(f, &options[i], value, s->value->pos);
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
