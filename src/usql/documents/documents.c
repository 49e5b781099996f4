#include "usql/documents/documents.h"

#include "base/pack.h"
#include "usql/collections/collections.h"

#define SAMPLES_NAMESPACE ".Microsoft.Analytics.Samples.Formats."

bool names_sample_class(Typer *typer, Str written, const char *class) {
    Site at = {.typer = typer, .arena = typer->arena};
    Str name = without_alias(&at, written),
        full = str_format(at.arena, SAMPLES_NAMESPACE "%s", class);
    return name.len < full.len && str_ends_with(full, name) &&
           full.ptr[full.len - name.len - 1] == '.';
}

bool is_document_class(const Site *at, Str written) {
    return names_sample_class(at->typer, written, "Json.JsonFunctions") ||
           names_sample_class(at->typer, written, "Xml.XPath");
}

static bool type_texts(const Site *at, const Node *call, Exprs *out) {
    TRY(type_operands(at, call, 1, out));
    for (size_t i = 0; i < out->count; i++) {
        const Expr **arg = &out->items[i];
        bool is_array = i && type_is_sequence((*arg)->type) &&
                        sequence_element((*arg)->type).kind == TYPE_STRING;
        if (!is_array) TRY(convert_implicitly(at, *arg, NULLABLE(STRING), arg));
    }
    return true;
}

bool type_document_call(const Site *outer, Str class, const Node *call, const Expr **out) {
    const Node *member = call->operands.items[0];
    Site at = site_at(outer, member->name.pos);
    Str name = member->name.text;
    bool is_xml = names_sample_class(at.typer, class, "Xml.XPath");
    if (is_xml ? !str_is(name, "FindNodes") && !str_is(name, "Evaluate")
               : !str_is(name, "JsonTuple")) {
        diag_set(at.diag, E_UNKNOWN_FUNCTION, at.pos, "%.*s has no method named '%.*s'",
                 STR_ARG(class), STR_ARG(name));
        diag_hint(at.diag, "It has %s.", is_xml ? "FindNodes and Evaluate" : "JsonTuple");
        return false;
    }
    Exprs args;
    TRY(type_texts(&at, call, &args));
    if (!args.count || member->type_arguments.count > !is_xml)
        return REFUSE(&at, E_ARGUMENT_COUNT, "%.*s takes a text, and then paths", STR_ARG(name));
    if (is_xml) {
        *out = xpath_call(&at, str_is(name, "Evaluate"), args);
        return true;
    }
    Type element = NULLABLE(STRING);
    EACH (written, member->type_arguments) TRY(resolve_type(&at, written, &element));
    return type_json_tuple(&at, element, args, out);
}

static void add_path(Call *call, Strs *paths, size_t *count, Str path, bool *changed) {
    if (*count == paths->count) {
        PUSH(call->arena, paths);
        *changed = true;
    }
    assert(paths->items);
    *changed |= !str_equal(paths->items[*count], path);
    paths->items[(*count)++] = path;
}

bool read_paths(Call *call, size_t row, Strs *paths) {
    size_t count = 0;
    bool changed = !paths->items;
    for (size_t i = 1; i < call->arg_count; i++) {
        Str item = vector_item(&call->args[i], row);
        if (call->args[i].type.kind == TYPE_STRING) {
            add_path(call, paths, &count, item, &changed);
            continue;
        }
        Pack array = pack_open(item, 0);
        for (size_t j = 0; j < array.count; j++)
            add_path(call, paths, &count, pack_item(&array, j), &changed);
    }
    changed |= count != paths->count;
    paths->count = count;
    return changed;
}
