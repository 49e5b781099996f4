// Finds what a batch would give and what it takes, without running it: SET FMTONLY ON, and the
// sp_describe_ procedures.
#include "bind/system/system.h"
#include "convert/collation.h"
#include "convert/enclose.h"
#include "exec/script/procedures.h"
#include "tsql/parse/parser.h"
#include "tsql/types.h"

struct Description {
    Arena *arena;
    bool of_parameters;  // Then every statement is bound, and not only the first query.
    bool found;
    Columns columns;
};

bool runs_when_described(const Statement *s) {
    return s->kind == STATEMENT_BLOCK || s->kind == STATEMENT_TRY ||
           s->kind == STATEMENT_SET_OPTION || s->kind == STATEMENT_USE_DATABASE ||
           s->kind == STATEMENT_DECLARE || s->kind == STATEMENT_SET_VARIABLE ||
           s->kind == STATEMENT_EXECUTE || s->kind == STATEMENT_EXECUTE_TEXT;
}

static bool send_columns(Connection *c, Arena *arena, Columns columns, Diag *diag) {
    Sink *sink = c->options.open_result(c->options.context, arena, columns);
    c->session.row_count = 0;
    return !sink->finish || sink->finish(sink, diag);
}

static bool take_columns(Work *work, Columns columns, Diag *diag) {
    struct Description *d = work->connection->description;
    if (!d) return send_columns(work->connection, work->arena, columns, diag);
    EACH (column, d->found ? (Columns){0} : columns)
        APPEND(d->arena, &d->columns,
               (Column){.name = str_copy(d->arena, column->name), .type = column->type});
    d->found = true;
    return true;
}

static bool bind_only(Frame *f, const Statement *s) {
    Connection *c = f->connection;
    Work work;
    Job job;
    bool ok = work_begin(c, DIALECT_TSQL, c->outermost, true, &work, f->diag) &&
              bind_job(work.arena, &work.environment, (Statements){(Statement *)s, 1, 1}, &job,
                       f->diag) &&
              (s->kind != STATEMENT_SELECT ||
               take_columns(&work, fields_columns(work.arena, job.writes.items[0].rows->fields),
                            f->diag));
    if (ok) transaction_undo_statement(work.environment.transaction);
    return work_end(&work, ok, f->diag);
}

// No condition is tested: every branch is described.
bool describe_statement(Frame *f, const Statement *s) {
    const struct Description *d = f->connection->description;
    bool of_parameters = d && d->of_parameters;
    switch (s->kind) {
    case STATEMENT_IF:
        EACH (branch, s->branches) TRY(run_statements(f, branch->body));
        return true;
    case STATEMENT_WHILE: return run_statements(f, s->body);
    case STATEMENT_SELECT: return (d && d->found && !of_parameters) || bind_only(f, s);
    case STATEMENT_INSERT:
    case STATEMENT_UPDATE:
    case STATEMENT_DELETE:
    case STATEMENT_MERGE: return !of_parameters || bind_only(f, s);
    default: return true;
    }
}

// A count such as TOP's must not be null.
static void add_parameters(Frame *inner, Parameters parameters, Names undeclared) {
    EACH (name, undeclared) add_local(inner, name->text, TYPE(NULL))->use = name->pos;
    EACH (parameter, parameters) {
        Local *local = add_local(inner, parameter->name.text, parameter->type);
        if (type_is_integer(parameter->type)) local_set(local, value_integer(parameter->type, 1));
    }
}

// `*undeclared` are the first of the frame's variables.
static bool describe_batch(Frame *f, struct Description *d, const Str texts[2],
                           Locals *undeclared) {
    Connection *c = f->connection;
    Arena *arena = d->arena;
    Script *text = CLONE(arena, (Script){.name = STR("<dynamic SQL>"), .text = texts[0]}),
           *declarations = CLONE(arena, (Script){.name = STR("<parameters>"), .text = texts[1]});
    Parameters parameters;
    Names unknown = {0};
    Statements body;
    TRY(tsql_parse_openly(arena, text, declarations, &parameters, undeclared ? &unknown : NULL,
                          &body, f->diag));
    Frame inner = {.connection = c, .arena = arena, .diag = f->diag};
    add_parameters(&inner, parameters, unknown);
    struct Description *outer = c->description;
    unsigned switches = c->session.options.switches;
    c->description = d;
    c->session.options.switches |= SWITCH_FMTONLY;
    bool ok = run_scope(&inner, (ObjectName){0}, 0, body);
    c->session.options.switches = switches;
    c->description = outer;
    if (undeclared)
        *undeclared = (Locals){inner.locals.items, unknown.count, 0, inner.locals.index};
    return ok;
}

// The batch may make its own tables, so a failure here waits for it to run.
bool send_first_columns(Frame *f, Arena *arena, Str text, Str declarations) {
    Connection *c = f->connection;
    struct Description d = {.arena = arena};
    bool ok = describe_batch(f, &d, (Str[]){text, declarations}, NULL);
    if (!ok && !is_catchable(f->diag->code)) return false;
    c->raised = (Caught){0};
    if (!d.found) return true;
    TRY(send_columns(c, arena, d.columns, f->diag));
    c->session.nest_level++;
    tell_end(c, (StatementEnd){STATEMENT_SELECT, .rows = 0});
    c->session.nest_level--;
    return true;
}

static bool take_texts(Frame *f, Arena *arena, const Statement *call, Str out[2]) {
    Parameter parameters[] = {{.name.text = STR("@tsql")},
                              {.name.text = STR("@params")},
                              {.name.text = STR("@browse_information_mode")}};
    const Argument **given;
    TRY(match_arguments(f, arena, call, (Parameters){parameters, 3, 3}, &given));
    out[1] = STR("");
    return (given[0] ||
            FAIL(f->diag, E_MISSING_ARGUMENT, call->pos, "there is no @tsql to describe")) &&
           compute_text(f, arena, given[0]->value, &out[0]) &&
           (!given[1] || compute_text(f, arena, given[1]->value, &out[1]));
}

// As a nullable column of the type is sent; MS-TDS 2.2.5.4.
static int tds_type_of(Type type, TypeFacts facts) {
    enum { INTN = 38, BITN = 104, FLTN = 109, MONEYN = 110, DATETIMN = 111 };
    if (type.kind == TYPE_BOOL) return BITN;
    if (tsql_is_whole(type)) return INTN;
    if (type_is_real(type)) return FLTN;
    return tsql_is_money(type) ? MONEYN : tsql_is_datetime(type) ? DATETIMN : facts.id;
}

static void add_literal(Builder *sql, Str text) {
    builder_add(sql, text.len ? STR("N") : STR("NULL"));
    if (text.len) add_enclosed(sql, '\'', text, '\'');
}

// Selects `list` from a row for each column.
static bool send_description(Frame *f, Arena *arena, const Statement *call, const char *list,
                             Columns columns) {
    Builder sql = {.arena = arena};
    builder_format(&sql, "SET ROWCOUNT 0 SET IMPLICIT_TRANSACTIONS OFF SELECT %s FROM (VALUES ",
                   list);
    builder_format(&sql, "(0, N'', 0, 0, N'', 0, 0, 0, N'', 0)");
    EACH (column, columns) {
        Type type = tsql_native_type(column->type);
        TypeFacts facts = tsql_type_facts(type);
        builder_format(&sql, ", (%td, ", column - columns.items + 1);
        add_literal(&sql, column->name);
        builder_format(&sql, ", %d, %d, N'%.*s', %d, %d, %d, ", type.nullable, facts.id,
                       STR_ARG(tsql_type_name(arena, type)), facts.max_length, facts.precision,
                       facts.scale);
        add_literal(&sql, tsql_is_text(type) ? collation_name(arena, type.collation) : STR(""));
        builder_format(&sql, ", %d)", tds_type_of(type, facts));
    }
    builder_format(&sql,
                   ") c (place, name, nullable, id, type, bytes, digits, places, collation, "
                   "tds) WHERE place > 0 ORDER BY place");
    return run_dynamic(f, &(Statement){STATEMENT_EXECUTE, .pos = call->pos}, builder_str(&sql),
                       STR(""));
}

#define NO(type, name) "CAST(NULL AS " #type ") AS " name ", "
#define FALSE_AS(name) "CAST(0 AS bit) AS " name ", "
#define TYPE_COLUMNS(prefix)                                                              \
    "id AS " prefix "system_type_id, CAST(type AS nvarchar(256)) AS " prefix              \
    "system_type_name, "                                                                  \
    "CAST(bytes AS smallint) AS " prefix "max_length, CAST(digits AS tinyint) AS " prefix \
    "precision, CAST(places AS tinyint) AS " prefix "scale, "
#define USER_TYPE_COLUMNS(prefix)                             \
    NO(int, prefix "user_type_id")                            \
    NO(sysname, prefix "user_type_database")                  \
    NO(sysname, prefix "user_type_schema")                    \
    NO(sysname, prefix "user_type_name")                      \
    NO(nvarchar(4000), prefix "assembly_qualified_type_name") \
    NO(int, prefix "xml_collection_id")                       \
    NO(sysname, prefix "xml_collection_database")             \
    NO(sysname, prefix "xml_collection_schema")               \
    NO(sysname, prefix "xml_collection_name")                 \
    FALSE_AS(prefix "is_xml_document")                        \
    FALSE_AS(prefix "is_case_sensitive")                      \
    FALSE_AS(prefix "is_fixed_length_clr_type")
#define TDS_LENGTH "IIF(bytes < 0, 65535, IIF(id IN (106, 108), 17, bytes))"

// clang-format off
static const char result_columns[] =
    FALSE_AS("is_hidden") "place AS column_ordinal, CAST(name AS sysname) AS name, "
    "CAST(nullable AS bit) AS is_nullable, " TYPE_COLUMNS("")
    "CAST(collation AS sysname) AS collation_name, " USER_TYPE_COLUMNS("")
    NO(sysname, "source_server") NO(sysname, "source_database") NO(sysname, "source_schema")
    NO(sysname, "source_table") NO(sysname, "source_column") FALSE_AS("is_identity_column")
    NO(bit, "is_part_of_unique_key") FALSE_AS("is_updateable") FALSE_AS("is_computed_column")
    FALSE_AS("is_sparse_column_set") NO(smallint, "ordinal_in_order_by_list")
    NO(bit, "order_by_is_descending") NO(smallint, "order_by_list_length")
    "tds AS tds_type_id, " TDS_LENGTH " AS tds_length, "
    "IIF(collation IS NULL, NULL, 13632521) AS tds_collation_id, "
    "CAST(IIF(collation IS NULL, NULL, 52) AS tinyint) AS tds_collation_sort_id";

static const char parameter_columns[] =
    "place AS parameter_ordinal, CAST(name AS sysname) AS name, " TYPE_COLUMNS("suggested_")
    USER_TYPE_COLUMNS("suggested_") "CAST(1 AS bit) AS suggested_is_input, "
    FALSE_AS("suggested_is_output") NO(sysname, "formal_parameter_name")
    "tds AS suggested_tds_type_id, " TDS_LENGTH " AS suggested_tds_length";
// clang-format on

bool describe_first_result(Frame *f, Arena *arena, const Statement *call) {
    struct Description d = {.arena = arena};
    Str texts[2];
    return take_texts(f, arena, call, texts) && describe_batch(f, &d, texts, NULL) &&
           send_description(f, arena, call, result_columns, d.columns);
}

// Text converts to nearly anything, so it serves where the use tells no type.
bool describe_parameters(Frame *f, Arena *arena, const Statement *call) {
    struct Description d = {arena, .of_parameters = true};
    Str texts[2];
    Locals undeclared = {0};
    TRY(take_texts(f, arena, call, texts) && describe_batch(f, &d, texts, &undeclared));
    Columns columns = {0};
    EACH (local, undeclared) {
        Type type = local->expected.kind ? local->expected : tsql_string_type(true, 4000);
        APPEND(arena, &columns, (Column){.name = local->name, .type = type});
    }
    return send_description(f, arena, call, parameter_columns, columns);
}
