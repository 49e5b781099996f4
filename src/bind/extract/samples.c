#include "bind/extract/samples.h"

#include "base/pack.h"
#include "bind/extract/using.h"
#include "bind/scope.h"
#include "formats/avro_extractor.h"
#include "formats/json_extractor.h"
#include "formats/json_values.h"
#include "formats/outputters.h"
#include "formats/xml_extractor.h"
#include "usql/documents/documents.h"

// What the constructors take.
typedef struct {
    Str row_path, column, schema;
    bool allows_missing;
    const Node *column_paths, *namespaces;
} Arguments;

#define ARGUMENT(name, spelling, member) \
    { name, spelling, offsetof(Arguments, member) }
#define ROW_PATH ARGUMENT("rowPath", AS_TEXT, row_path)
#define COLUMN_PATHS ARGUMENT("columnPaths", AS_NODE, column_paths)
#define PARAMETERS(...) ((const NamedArgument[]){__VA_ARGS__, {0}})

static bool is_class(Binder *b, const Node *code, const char *class) {
    return code->kind == NODE_NEW && names_sample_class(&b->typer, code->name.text, class);
}

static bool check_columns(Binder *b, const Node *code, Columns columns, bool only_strings) {
    EACH (column, columns) {
        Type type = column->type;
        if (!type.kind || (only_strings ? type.kind == TYPE_STRING : json_converts_to(type)))
            continue;
        Str name = b->language->type_name(b->arena, type);
        diag_set(b->diag, E_TYPE_MISMATCH, code->pos, "%.*s cannot take the column '%.*s', a %.*s",
                 STR_ARG(code->name.text), STR_ARG(column->name), STR_ARG(name));
        diag_hint(b->diag, only_strings ? "Its columns are strings. Convert them in a SELECT."
                                        : "The keys of a map must be strings.");
        return false;
    }
    return true;
}

// The keys and values of a constant SQL.MAP<string, string>, in turn.
static bool bind_pairs(Binder *b, const Node *node, Strs *out) {
    Value map = {.null = true};
    if (node) TRY(bind_constant(b, node, map_type(NULLABLE(STRING), NULLABLE(STRING)), &map));
    Pack pairs = pack_open(map.null ? STR("") : map.text, 0);
    for (size_t i = 0; i < 2 * pairs.count; i++)
        APPEND(b->arena, out, str_copy(b->arena, record_field(pack_item(&pairs, i / 2), i % 2)));
    return true;
}

// The other half of the first pair that has `name` on the given side, or else `name`.
static Str partner(Strs pairs, size_t side, Str name) {
    for (size_t i = side; i < pairs.count; i += 2) {
        if (str_equal(pairs.items[i], name) && pairs.items[i ^ 1].len) return pairs.items[i ^ 1];
    }
    return name;
}
enum { KEY, VALUE };

// The rows' path, and then each column's, which is its own name unless the map has it on `side`.
static bool bind_xml_paths(Binder *b, const Node *code, const Arguments *a, Columns columns,
                           size_t side, Strs *out) {
    Strs pairs = {0};
    TRY(check_columns(b, code, columns, true) && bind_pairs(b, a->column_paths, &pairs));
    if (!a->row_path.len)
        return FAIL(b->diag, E_BAD_ARGUMENT, code->pos, "%.*s needs a rowPath",
                    STR_ARG(code->name.text));
    APPEND(b->arena, out, a->row_path);
    EACH (column, columns) APPEND(b->arena, out, partner(pairs, side, column->name));
    return true;
}

typedef bool ExtractorBinder(Binder *b, const Node *code, Columns columns, const Extraction **out);

static bool bind_json_rows(Binder *b, const Node *code, const NamedArgument *parameters,
                           JsonOptions *options) {
    Arguments a = {0};
    TRY(check_columns(b, code, options->columns, false) &&
        bind_named_arguments(b, parameters, code, &a));
    options->allows_missing = a.allows_missing;
    EACH (column, options->columns)
        APPEND(b->arena, &options->defaults, usql_default_value(column->type));
    return json_query_parse(b->arena, a.row_path, &options->row_path, b->diag);
}

#define JSON_ROW_PATH ARGUMENT("rowpath", AS_TEXT, row_path)

static bool bind_json(Binder *b, const Node *code, Columns columns, const Extraction **out) {
    JsonOptions options = {.columns = columns};
    TRY(bind_json_rows(b, code, PARAMETERS(JSON_ROW_PATH), &options));
    *out = json_extraction(b->arena, options);
    return true;
}

// A string, or an array of them.
static bool bind_column_paths(Binder *b, const Node *node, JsonOptions *options) {
    const Expr *typed;
    Value value;
    TRY(bind_value(b, &(Scope){0}, node, &typed));
    bool is_array = type_is_sequence(typed->type);
    TRY(bind_constant(b, node, is_array ? array_type(NULLABLE(STRING)) : NULLABLE(STRING), &value));
    Str text = str_copy(b->arena, value.null ? STR("") : value.text);
    Pack paths = is_array ? pack_open(text, 0) : (Pack){text.ptr, NULL, 1, text.len};
    for (size_t i = 0; i < paths.count; i++) {
        JsonQuery *path = PUSH(b->arena, &options->column_paths);
        TRY(diag_at(b->diag, node->pos,
                    json_query_parse(b->arena, pack_item(&paths, i), path, b->diag)));
    }
    return true;
}

static bool bind_multilevel(Binder *b, const Node *code, Columns columns, const Extraction **out) {
    JsonOptions options = {.columns = columns};
    Node head = *code;
    head.operands = (Nodes){0};
    EACH (operand, code->operands) {
        Str label = (*operand)->label.text;
        if (label.len ? str_is(label, "jsonPaths") : head.operands.count == 2) {
            TRY(bind_column_paths(b, *operand, &options));
        } else {
            APPEND(b->arena, &head.operands, *operand);
        }
    }
    TRY(bind_json_rows(
        b, &head, PARAMETERS(JSON_ROW_PATH, ARGUMENT("bypassWarning", AS_FLAG, allows_missing)),
        &options));
    if (options.column_paths.count > columns.count) {
        return FAIL(b->diag, E_ARGUMENT_COUNT, code->pos, "there are %zu paths for %zu columns",
                    options.column_paths.count, columns.count);
    }
    *out = json_extraction(b->arena, options);
    return true;
}

static bool bind_xml_stream(Binder *b, const Node *code, Columns columns, const Extraction **out) {
    Arguments a = {0};
    XmlOptions options = {0};
    Strs pairs = {0};
    TRY(bind_named_arguments(b, PARAMETERS(ROW_PATH, COLUMN_PATHS), code, &a) &&
        check_columns(b, code, columns, true) && bind_pairs(b, a.column_paths, &pairs) &&
        bind_xml_paths(b, code, &a, (Columns){0}, KEY, &options.paths));
    // Several elements may fill one column, and its own name does unless the map takes that away.
    for (size_t i = 0; i < columns.count; i++) {
        Str name = columns.items[i].name;
        for (size_t key = 0; key <= pairs.count; key += 2) {
            Str element = key < pairs.count ? pairs.items[key] : name;
            if (!str_equal(partner(pairs, KEY, element), name)) continue;
            APPEND(b->arena, &options.paths, element);
            APPEND(b->arena, &options.columns, (int)i);
        }
    }
    *out = xml_stream_extraction(b->arena, options);
    return true;
}

static bool bind_xml_document(Binder *b, const Node *code, Columns columns,
                              const Extraction **out) {
    Arguments a = {0};
    XmlOptions options = {0};
    TRY(bind_named_arguments(
            b, PARAMETERS(ROW_PATH, COLUMN_PATHS, ARGUMENT("namespaceDecls", AS_NODE, namespaces)),
            code, &a) &&
        bind_xml_paths(b, code, &a, columns, VALUE, &options.paths) &&
        bind_pairs(b, a.namespaces, &options.namespaces) &&
        xml_check_paths(b->arena, options.paths, b->diag));
    *out = xml_document_extraction(b->arena, options);
    return true;
}

static bool bind_avro(Binder *b, const Node *code, Columns columns, const Extraction **out) {
    Arguments a = {0};
    return check_columns(b, code, columns, false) &&
           bind_named_arguments(b, PARAMETERS(ARGUMENT("avroSchema", AS_TEXT, schema)), code, &a) &&
           avro_extraction(b->arena, columns, a.schema, out, b->diag);
}

bool bind_sample_extractor(Binder *b, const Node *code, Columns columns, const Extraction **out) {
    static const struct {
        const char *class;
        ExtractorBinder *bind;
    } extractors[] = {{"Json.JsonExtractor", bind_json},
                      {"Json.MultiLevelJsonExtractor", bind_multilevel},
                      {"Xml.XmlExtractor", bind_xml_stream},
                      {"Xml.XmlDomExtractor", bind_xml_document},
                      {"ApacheAvro.AvroExtractor", bind_avro}};
    *out = NULL;
    for (size_t i = 0; i < COUNT_OF(extractors); i++) {
        if (is_class(b, code, extractors[i].class))
            return diag_at(b->diag, code->pos, extractors[i].bind(b, code, columns, out));
    }
    return true;
}

bool bind_sample_outputter(Binder *b, const Node *code, Columns columns, const Markup **out) {
    if (is_class(b, code, "Json.JsonOutputter")) {
        *out = json_markup(b->arena, columns);
        return check_columns(b, code, columns, false) &&
               bind_named_arguments(b, &(NamedArgument){0}, code, NULL);
    }
    if (is_class(b, code, "Xml.XmlOutputter")) {
        Arguments a = {0};
        Strs names = {0};
        return bind_named_arguments(b, PARAMETERS(ROW_PATH, COLUMN_PATHS), code, &a) &&
               bind_xml_paths(b, code, &a, columns, KEY, &names) &&
               diag_at(b->diag, code->pos, xml_markup(b->arena, names, out, b->diag));
    }
    *out = NULL;
    return true;
}

bool bind_sample_applier(Binder *b, const Query *query, Generator *g) {
    const Node *code = query->arguments.items[0];
    if (!is_class(b, code, "Xml.XmlApplier")) return true;
    Arguments a = {0};
    Columns columns = {0};
    Strs paths = {0};
    EACH (column, query->columns)
        APPEND(b->arena, &columns, (Column){.name = column->name.text, .type = column->type});
    TRY(bind_named_arguments(
            b, PARAMETERS(ARGUMENT("xmlColumnName", AS_TEXT, column), ROW_PATH, COLUMN_PATHS), code,
            &a) &&
        bind_xml_paths(b, code, &a, columns, VALUE, &paths) &&
        diag_at(b->diag, code->pos, xml_check_paths(b->arena, paths, b->diag)));
    Node column = {NODE_NAME, code->pos, .name = {a.column, code->pos}};
    Exprs args = {0};
    const Expr *text;
    TRY(bind_value(b, b->scope, &column, &text) &&
        bind_assign(b, text, NULLABLE(STRING), code->pos, PUSH(b->arena, &args)));
    EACH (path, paths)
        APPEND(b->arena, &args,
               expr_constant(b->arena, value_text(NULLABLE(STRING), *path), code->pos));
    g->source = xml_applier_rows(&(Site){&b->typer, b->arena, b->diag, .pos = code->pos}, args);
    return true;
}
