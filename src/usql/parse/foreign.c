// What needs code or a server that tarn does not have: assemblies, the operators that run them,
// and other databases. It is parsed in full, and refused here. A host for .NET would take
// QUERY_FOREIGN and the assemblies' statements in place of `refuse_code`.
#include "usql/parse/rules.h"

// Microsoft's sample formats, which are built in, and the libraries that they needed.
static const char built_in_assemblies[] =
    "Microsoft.Analytics.Samples.Formats Newtonsoft.Json Avro Microsoft.Hadoop.Avro log4net";

static bool refuse_code(Parser *p, Pos pos, const char *kind, Str name) {
    return refuse_at(p, pos,
                     str_format(p->arena, "user code (%s '%.*s')", kind, STR_ARG(name)).ptr);
}

// The class that `node` makes, or the method that it calls.
static Str code_name(Arena *arena, const Node *node) {
    if (node->kind == NODE_CALL || node->kind == NODE_CAST) {
        return code_name(arena, node->operands.items[0]);
    }
    if (node->kind != NODE_MEMBER) return node->name.text;
    Str owner = code_name(arena, node->operands.items[0]);
    return str_format(arena, "%.*s.%.*s", STR_ARG(owner), STR_ARG(node->name.text));
}

bool usql_refuse_aggregator(Parser *p, const Node *generic) {
    return generic->kind != NODE_NAME || !str_is(generic->name.text, "AGG") ||
           refuse_code(p, generic->pos, "the aggregator",
                       generic->type_arguments.items[0].name.text);
}

// columns = "*" | column { "," column }
// column = [ ( variable | name ) "." ] name [ "(" names ")" ] [ "ASC" | "DESC" ]
static bool skip_columns(Parser *p) {
    if (take(p, "*")) return true;
    do {
        if (at_ahead(p, 1, ".")) p->token += 2;
        TRY(parse_name(p, &(Name){0}));
        if (at(p, "(")) TRY(parse_names_in_parentheses(p, &(Names){0}));
        take_direction(p);
    } while (take(p, ","));
    return true;
}

// promises = { ( "SORTED" "BY" | "READONLY" | "REQUIRED" ) columns }
// They only helped the original's optimizer.
bool usql_skip_promises(Parser *p) {
    while (take(p, "SORTED BY") || take_any(p, "READONLY REQUIRED")) TRY(skip_columns(p));
    return true;
}

// sorted_input = input [ "PRESORT" columns ]
static bool parse_sorted_input(Parser *p, Query *out) {
    return usql_parse_input(p, out) && (!take(p, "PRESORT") || skip_columns(p));
}

// inputs = "PROCESS" input
//        | "REDUCE" sorted_input ( "ALL" | "ON" columns )
//        | "COMBINE" sorted_input "WITH" sorted_input "ON" expression
static bool parse_inputs(Parser *p, Query *out) {
    if (take(p, "PROCESS")) return usql_parse_input(p, out);
    if (take(p, "REDUCE")) {
        return parse_sorted_input(p, out) &&
               (take(p, "ALL") || (expect(p, "ON") && skip_columns(p)));
    }
    return expect(p, "COMBINE") && parse_sorted_input(p, out) && expect(p, "WITH") &&
           parse_sorted_input(p, out) && expect(p, "ON") && parse_expression(p, &(Node *){NULL});
}

// produce = "PRODUCE" produced { "," produced }
// produced = "*" | name [ type ]
static bool parse_produce(Parser *p, ColumnDefs *out) {
    TRY(expect(p, "PRODUCE"));
    do {
        ColumnDef *column = PUSH(p->arena, out);
        if (take(p, "*")) continue;
        bool has_type = !at_any_ahead(p, 1, ", USING READONLY REQUIRED SORTED PRESORT");
        TRY(has_type ? usql_parse_column_def(p, column) : parse_name(p, &column->name));
    } while (take(p, ","));
    return true;
}

// operator = inputs [ produce ] [ "PRESORT" columns ] promises "USING" expression promises
bool usql_parse_operator(Parser *p, Query *out) {
    const char *kind = at(p, "PROCESS")  ? "the processor"
                       : at(p, "REDUCE") ? "the reducer"
                                         : "the combiner";
    out->kind = QUERY_FOREIGN;
    TRY(parse_inputs(p, out));
    if (!at(p, "USING")) TRY(parse_produce(p, &out->columns));
    if (take(p, "PRESORT")) TRY(skip_columns(p));
    Node **code = PUSH(p->arena, &out->arguments);
    TRY(usql_skip_promises(p) && expect(p, "USING") && parse_expression(p, code));
    return refuse_code(p, (*code)->pos, kind, code_name(p->arena, *code)) && usql_skip_promises(p);
}

// external_rowset = "EXTERNAL" dotted_name ( "LOCATION" | "EXECUTE" ) expression
bool usql_parse_external_rowset(Parser *p, Query *out) {
    out->kind = QUERY_FOREIGN;
    TRY(refuse(p, "queries of an EXTERNAL data source"));
    TRY(expect(p, "EXTERNAL") && parse_dotted_name(p, &out->name));
    TRY(take_any(p, "LOCATION EXECUTE") || unexpected(p, "LOCATION or EXECUTE"));
    return parse_expression(p, PUSH(p->arena, &out->arguments));
}

// No assembly is ever stored, so DROP ASSEMBLY IF EXISTS has nothing to do.
static bool settle_assembly(Parser *p, Name name, Statement *out) {
    bool is_harmless = words_contain(built_in_assemblies, name.text, true) || out->lenient;
    EACH (alias, p->built_in_aliases) is_harmless |= str_equal(*alias, name.text);
    out->kind = is_harmless ? STATEMENT_IGNORED : STATEMENT_REFUSED;
    return is_harmless || refuse_code(p, name.pos, "the assembly", name.text);
}

// reference = object_name
bool usql_parse_reference(Parser *p, Statement *out) {
    Names parts = {0};
    return usql_parse_object_name(p, &parts) &&
           settle_assembly(p, parts.items[parts.count - 1], out);
}

static bool names_built_in_file(const Node *path) {
    TRY(path->kind == NODE_LITERAL && path->value.type.kind == TYPE_STRING);
    Str text = path->value.text, extension = STR(".dll");
    TRY(str_ends_with_fold(text, extension));
    size_t end = text.len - extension.len, start = end;
    while (start && text.ptr[start - 1] != '/' && text.ptr[start - 1] != '\\') start--;
    return words_contain(built_in_assemblies, str_slice(text, start, end), true);
}

// system_reference = namespace_name
bool usql_parse_system_reference(Parser *p, Statement *out) {
    out->kind = STATEMENT_IGNORED;
    return usql_parse_namespace_name(p, &(Name){0});
}

// create_assembly = object_name "FROM" expression
//                   [ "WITH" "ADDITIONAL" "FILES" "=" "(" file { "," file } ")" ]
// file = expression [ "AS" expression ]
bool usql_parse_create_assembly(Parser *p, Statement *out) {
    out->lenient = false;
    Names parts = {0};
    TRY(usql_parse_object_name(p, &parts) && expect(p, "FROM") && parse_expression(p, &out->value));
    Name name = parts.items[parts.count - 1];
    if (names_built_in_file(out->value)) APPEND(p->arena, &p->built_in_aliases, name.text);
    TRY(settle_assembly(p, name, out));
    if (!take(p, "WITH")) return true;
    TRY((take(p, "ADDITIONAL_FILES") || expect(p, "ADDITIONAL FILES")) && expect(p, "= ("));
    do {
        TRY(parse_expression(p, PUSH(p->arena, &out->values)));
    } while (take_any(p, ", AS"));
    return expect(p, ")");
}

// deploy = expressions
// Only user code could read the files, and that is refused by itself.
bool usql_parse_deploy(Parser *p, Statement *out) { return parse_expressions(p, &out->values); }

// external_table = dotted_name "(" column_defs ")" "FROM" dotted_name "LOCATION" expression
bool usql_parse_external_table(Parser *p, Statement *out) {
    TRY(parse_dotted_name(p, &out->name) && expect(p, "("));
    TRY(usql_parse_column_defs(p, &out->columns) && expect(p, ") FROM"));
    return parse_dotted_name(p, &out->target) && expect(p, "LOCATION") &&
           parse_expression(p, &out->value);
}

// connection = dotted_name [ "FROM" name ] [ ( "WITH" | "SET" ) ( options | "(" options ")" ) ]
// options = option { "," option }
// option = name "=" ( "(" ... ")" | expression )
bool usql_parse_connection(Parser *p, Statement *out) {
    TRY(parse_dotted_name(p, &out->name) && (!take(p, "FROM") || parse_name(p, &out->alias)));
    if (!take_any(p, "WITH SET")) return true;
    bool in_parentheses = take(p, "(");
    do {
        Option *option = PUSH(p->arena, &out->options);
        TRY(parse_name(p, &option->name) && expect(p, "="));
        TRY(at(p, "(") ? skip_parentheses(p) : parse_expression(p, &option->value));
    } while (take(p, ","));
    return !in_parentheses || expect(p, ")");
}
