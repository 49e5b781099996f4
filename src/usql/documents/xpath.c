// XPath.FindNodes and Evaluate, and XmlApplier.
#include "base/pack.h"
#include "formats/xml.h"
#include "usql/collections/collections.h"
#include "usql/documents/documents.h"
#include "usql/kernels.h"

enum { INNER_XML, TEXT, APPLIER };

typedef struct {
    Call *call;
    XmlPaths *paths;
    size_t path_count;
    Builder text;
    Packer outer, inner;
} Selector;

static bool add_finished(Selector *s) {
    Str item;
    TRY(packer_finish(&s->inner, &item, s->call->diag));
    packer_add(&s->outer, item);
    return true;
}

static bool add_nodes(Selector *s, size_t path, xmlDoc *document, Packer *array) {
    XmlNodes nodes;
    TRY(xml_select(s->paths, path, (xmlNode *)document, &nodes, s->call->diag));
    bool wants_text = s->call->function->variant == TEXT;
    EACH (node, nodes) {
        if (wants_text && (*node)->type != XML_TEXT_NODE && (*node)->type != XML_ATTRIBUTE_NODE)
            return true;
    }
    EACH (node, nodes) {
        s->text.len = 0;
        if (wants_text) {
            xml_add_text(&s->text, *node);
        } else {
            xml_add_inner(&s->text, *node, false);
        }
        packer_add(array, builder_str(&s->text));
    }
    return true;
}

static bool add_rows(Selector *s, xmlDoc *document) {
    XmlNodes rows;
    TRY(xml_select(s->paths, 0, libxml.xmlDocGetRootElement(document), &rows, s->call->diag));
    EACH (row, rows) {
        for (size_t i = 1; i < s->path_count; i++) {
            Str field;
            TRY(xml_select_inner(s->paths, i, *row, &s->text, &field, s->call->diag));
            packer_add(&s->inner, field);
        }
        TRY(add_finished(s));
    }
    return true;
}

static bool add_document(Selector *s, Arena *arena, Str text) {
    xmlDoc *document;
    TRY(xml_parse(arena, text, &document, s->call->diag));
    if (s->call->function->variant == APPLIER) return add_rows(s, document);
    if (!s->inner.type.kind) return add_nodes(s, 0, document, &s->outer);
    for (size_t i = 0; i < s->path_count; i++)
        TRY(add_nodes(s, i, document, &s->inner) && add_finished(s));
    return true;
}

static bool select_kernel(Call *call) {
    Type element = sequence_element(call->result.type);
    Selector s = {call, .text.arena = call->arena,
                  .outer = packer_new(call->arena, call->result.type)};
    if (element.kind == TYPE_PACKED) s.inner = packer_new(call->arena, element);
    Arena *document_arena = arena_open(call->arena);
    Strs paths = {0};
    EACH_ROW (row, call) {
        if (read_paths(call, row, &paths))
            TRY(xml_paths_open(call->arena, paths, (Strs){0}, &s.paths, call->diag));
        s.path_count = paths.count;
        Str text = call_text_or_empty(call, 0, row), result;
        arena_reset(document_arena);
        TRY((!text.len || add_document(&s, document_arena, text)) &&
            packer_finish(&s.outer, &result, call->diag));
        call_set_text(call, row, result);
    }
    return true;
}

static const Function selections[] = {
    {"XPath.FindNodes", .kernel = select_kernel, .variant = INNER_XML, .sees_null = true},
    {"XPath.Evaluate", .kernel = select_kernel, .variant = TEXT, .sees_null = true},
    {"XmlApplier", .kernel = select_kernel, .variant = APPLIER, .sees_null = true}};

const Expr *xpath_call(const Site *at, bool wants_text, Exprs args) {
    Type type = sequence_type(SHAPE_SQL_ARRAY, NULLABLE(STRING));
    if (args.count != 2 || args.items[1]->type.kind != TYPE_STRING)
        type = sequence_type(SHAPE_SQL_ARRAY, type);
    return site_call(at, &selections[wants_text ? TEXT : INNER_XML], type, args);
}

const Expr *xml_applier_rows(const Site *at, Exprs args) {
    Columns fields = {0};
    for (size_t i = 2; i < args.count; i++)
        APPEND(at->arena, &fields, (Column){.type = NULLABLE(STRING)});
    Type rows = sequence_type(SHAPE_SEQUENCE, tuple_type(at->arena, fields));
    return site_call(at, &selections[APPLIER], rows, args);
}
