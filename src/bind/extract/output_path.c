#include "bind/extract/output_path.h"

#include <ctype.h>

#include "convert/format.h"
#include "expr/wire.h"

typedef struct {
    Function function;
    PathTemplate path;
} PathFunction;

static bool is_escape(Str text, size_t at) {
    return text.ptr[at] == '%' && at + 2 < text.len && isxdigit((uint8_t)text.ptr[at + 1]) &&
           isxdigit((uint8_t)text.ptr[at + 2]);
}

// What a name cannot hold is written there as %2F, and so here as %252F.
static void add_name(Builder *path, Str text) {
    size_t dots = 0;
    while (dots < text.len && text.ptr[dots] == '.') dots++;
    for (size_t i = 0; i < text.len; i++) {
        uint8_t byte = (uint8_t)text.ptr[i];
        if (byte < ' ' || byte == '/' || byte == '\\' || dots == text.len || is_escape(text, i)) {
            builder_format(path, "%%25%02X", byte);
        } else if (strchr("%?:", byte)) {
            builder_format(path, "%%%02X", byte);
        } else {
            builder_char(path, (char)byte);
        }
    }
}

static void add_value(Builder *path, Value value, const DatePart *part) {
    char text[FORMAT_BYTES];
    if (value.null) {
        builder_add(path, STR("__NULL__"));
    } else if (part) {
        Civil civil = civil_from_timestamp((int64_t)value.integer);
        builder_format(path, "%0*d", part->least_digits, *date_part_in(&civil, part));
    } else if (value.type.kind == TYPE_BOOL) {
        builder_add(path, value.integer ? STR("True") : STR("False"));
    } else if (value.type.kind == TYPE_CHAR) {
        add_name(path, (Str){text, (size_t)(format_char(text, (uint16_t)value.integer) - text)});
    } else if (!type_has_cells(value.type)) {
        add_name(path, format_value(path->arena, &value));
    } else {
        add_name(path, value.text.len ? value.text : STR("__EMPTY__"));
    }
}

static bool path_kernel(Call *call) {
    const PathTemplate *template = &((const PathFunction *)call->function)->path;
    Builder path = {.arena = call->arena};
    for (size_t row = 0; row < call->rows; row++) {
        path.len = 0;
        builder_add(&path, template->fixed.items[0]);
        for (size_t i = 0; i < call->arg_count; i++) {
            add_value(&path, vector_get(&call->args[i], row), template->holes.items[i].part);
            builder_add(&path, template->fixed.items[i + 1]);
        }
        call_set_text(call, row, builder_str(&path));
    }
    return true;
}

static void wire_hole(Wire *w, Hole *hole) {
    WIRE_STRUCT(Hole, WIRE_STR(w, hole->column), WIRE_STATIC(w, hole->part));
}

static void wire_template(Wire *w, PathTemplate *path) {
    WIRE_STRUCT(PathTemplate, WIRE_AS(w, path->fixed, wire_strs),
                WIRE_LIST(w, path->holes, wire_hole));
}

static void wire_path_function(Wire *w, void *object) {
    PathFunction *f = object;
    WIRE_STRUCT(PathFunction, WIRE_AS(w, f->function, wire_function_members),
                WIRE_AS(w, f->path, wire_template));
}
static const Portable portable_path = {sizeof(PathFunction), wire_path_function};

const Expr *output_path(Arena *arena, const PathTemplate *path, Exprs values) {
    Function function = {.name = "OUTPUT",
                         .kernel = path_kernel,
                         .sees_null = true,
                         .safe = true,
                         .portable = &portable_path};
    return expr_call(arena, &CLONE(arena, (PathFunction){function, *path})->function,
                     NULLABLE(STRING), values, NOWHERE);
}
