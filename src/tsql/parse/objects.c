// Databases and schemas; dropping, renaming and moving objects; DBCC.
#include "convert/collation.h"
#include "tsql/parse/rules.h"

bool tsql_parse_object(Parser *p, Statement *out) {
    bool is_in_schema = out->kind == STATEMENT_DROP_TABLE || (out->kind == STATEMENT_DROP_OBJECT &&
                                                              out->object <= OBJECT_EXTERNAL_TABLE);
    return is_in_schema ? parse_dotted_name(p, &out->name)
                        : parse_name(p, PUSH(p->arena, &out->name));
}

// drop = [ "IF" "EXISTS" ] object { "," object }
bool tsql_parse_drop(Parser *p, Statement *out) {
    out->lenient = take(p, "IF EXISTS");
    return tsql_parse_each(p, tsql_parse_object, out);
}

// rename = [ "::" ] dotted_name [ "COLUMN" name ] "TO" name
bool tsql_parse_rename(Parser *p, Statement *out) {
    take(p, "::");
    TRY(parse_dotted_name(p, &out->name));
    if (take(p, "COLUMN")) {
        out->kind = STATEMENT_RENAME_COLUMN;
        TRY(parse_name(p, PUSH(p->arena, &out->column_names)));
    }
    TRY(expect(p, "TO") && parse_name(p, &out->alias));
    if (!at(p, ".")) return true;
    diag_set(p->diag, E_SYNTAX, out->alias.pos, "the new name cannot have a schema");
    diag_hint(p->diag, "ALTER SCHEMA ... TRANSFER moves an object to another schema.");
    return false;
}

// create_schema = name [ "AUTHORIZATION" name ]
bool tsql_parse_create_schema(Parser *p, Statement *out) {
    TRY(tsql_parse_object(p, out) && (!take(p, "AUTHORIZATION") || parse_name(p, &(Name){0})));
    // Without a semicolon, a table that follows would be the new schema's.
    bool has_elements = (at(p, "CREATE TABLE") || at(p, "CREATE VIEW")) && !at_ahead(p, 3, ".");
    return !has_elements || refuse(p, "tables and views inside CREATE SCHEMA");
}

// transfer = name "TRANSFER" [ "OBJECT" "::" ] dotted_name
bool tsql_parse_transfer(Parser *p, Statement *out) {
    TRY(parse_name(p, &out->alias) && expect(p, "TRANSFER"));
    if (!take(p, "OBJECT ::") && at_ahead(p, 1, "::"))
        return tsql_skip_refused(p, "transferring a type");
    return parse_dotted_name(p, &out->name);
}

static bool parse_database_collation(Parser *p) {
    Name name;
    uint8_t collation;
    TRY(parse_name(p, &name));
    return (collation_find(name.text, &collation) && !collation) ||
           refuse_at(p, name.pos, "a database with a collation other than the default");
}

// create_database = name [ "COLLATE" name ] [ "(" options ")" ]
//                   [ "WITH" "CATALOG_COLLATION" "=" name ]
bool tsql_parse_create_database(Parser *p, Statement *out) {
    TRY(tsql_parse_object(p, out) && (!take(p, "COLLATE") || parse_database_collation(p)));
    if (at(p, "(")) TRY(tsql_parse_options_in_parentheses(p, &(OptionList){0}));
    if (take(p, "WITH CATALOG_COLLATION =")) TRY(parse_database_collation(p));
    return tsql_at_statement_end(p) || !at_any(p, "AS ON WITH CONTAINMENT FOR") ||
           tsql_skip_refused(p, "this form of CREATE DATABASE");
}

// Settings about speed and upkeep, and defaults that every client's connection overrides.
static const char idle_settings[] =
    "ALLOW_SNAPSHOT_ISOLATION ANSI_NULLS ANSI_NULL_DEFAULT ANSI_PADDING ANSI_WARNINGS ARITHABORT "
    "AUTO_CLOSE "
    "AUTO_CREATE_STATISTICS AUTO_SHRINK AUTO_UPDATE_STATISTICS AUTO_UPDATE_STATISTICS_ASYNC "
    "CONCAT_NULL_YIELDS_NULL DATE_CORRELATION_OPTIMIZATION PAGE_VERIFY PARAMETERIZATION "
    "QUERY_STORE QUOTED_IDENTIFIER "
    "READ_COMMITTED_SNAPSHOT RECOVERY RESULT_SET_CACHING";

static bool skip_refused_change(Parser *p) {
    if (p->token->kind != TOKEN_WORD) return unexpected(p, "a setting");
    return tsql_skip_refused(
        p, str_format(p->arena, "ALTER DATABASE ... %.*s", STR_ARG(p->token->text)).ptr);
}

// alter_database = name ( "MODIFY" "(" options ")" | "COLLATE" name
//                       | "SET" setting { "," setting } [ "WITH" ... ] )
// setting = "MULTI_USER" | "READ_WRITE" | word [ "=" ] [ word ] [ "(" ... ")" ]
bool tsql_parse_alter_database(Parser *p, Statement *out) {
    TRY(take(p, "CURRENT") || parse_name(p, &out->alias));
    if (at(p, "MODIFY (")) return advance(p) && tsql_parse_options_in_parentheses(p, &out->options);
    if (take(p, "COLLATE")) return parse_database_collation(p);
    if (!take(p, "SET")) return skip_refused_change(p);
    do {
        if (take_any(p, "MULTI_USER READ_WRITE")) continue;
        if (!take(p, "CHANGE_TRACKING") && !take_any(p, idle_settings))
            return skip_refused_change(p);
        take(p, "=");
        TRY(at(p, "(") || take(p, "ON") || take(p, "CLEAR ALL") || parse_name(p, &(Name){0}));
        if (at(p, "(") && !at_query(p, 1)) TRY(skip_parentheses(p));
    } while (take(p, ","));
    if (!take(p, "WITH ROLLBACK IMMEDIATE")) take(p, "WITH NO_WAIT");
    return true;
}

// A compatibility level only switches features on, and tarn has them all.
bool tsql_parse_configuration(Parser *p, Statement *out) {
    return take(p, "SET DW_COMPATIBILITY_LEVEL =")
               ? tsql_parse_constant(p, &out->value)
               : tsql_skip_refused(p, "ALTER DATABASE SCOPED CONFIGURATION");
}

// dbcc_argument = constant | dotted_name, which is a string
static bool parse_dbcc_argument(Parser *p, Node **out) {
    const Token *first = p->token;
    if (!at_ahead(p, 1, ".") && !at(p, "ALL")) return tsql_parse_constant(p, out);
    TRY(take(p, "ALL") || parse_dotted_name(p, &(Names){0}));
    *out = tsql_string_node(p, tsql_text_since(p, first), first->pos);
    return true;
}

// dbcc = name [ "(" [ dbcc_argument { "," dbcc_argument } ] ")" ] [ "WITH" options ]
bool tsql_parse_dbcc(Parser *p, Statement *out) {
    if (take_any(
            p,
            "DROPCLEANBUFFERS FREEPROCCACHE DROPRESULTSETCACHE FREESYSTEMCACHE FREESESSIONCACHE")) {
        out->kind = STATEMENT_IGNORED;
    } else {
        TRY(tsql_parse_object(p, out));
    }
    if (!take(p, "( )") && !at_query(p, 1) && take(p, "(")) {
        do {
            TRY(parse_dbcc_argument(p, PUSH(p->arena, &out->values)));
        } while (take(p, ","));
        TRY(expect(p, ")"));
    }
    return tsql_parse_with_options(p, &out->options);
}
