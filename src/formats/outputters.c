#include "formats/outputters.h"

#include <ctype.h>

#include "convert/unicode.h"
#include "formats/json_values.h"
#include "formats/xml.h"

static bool add_json_row(const Markup *markup, const Batch *batch, size_t row, Builder *out,
                         Diag *diag) {
    (void)diag;
    Strs names = markup->names;
    builder_char(out, '{');
    for (size_t i = 0, start = out->len; i < names.count; i++) {
        Value value = vector_get(&batch->columns[i], row);
        if (value.null) continue;
        if (out->len > start) builder_char(out, ',');
        builder_add(out, names.items[i]);
        json_add_value(out, &value);
    }
    builder_char(out, '}');
    return true;
}

// The names are quoted, and have their colons.
const Markup *json_markup(Arena *arena, Columns columns) {
    Markup *json = CLONE(arena, (Markup){add_json_row, '[', ',', .closer = ']'});
    EACH (column, columns) {
        Builder name = {.arena = arena};
        json_quote(&name, column->name, JSON_AS_NEWTONSOFT);
        builder_char(&name, ':');
        APPEND(arena, &json->names, builder_str(&name));
    }
    return json;
}

static void add_tag(Builder *out, Str opener, Str name, Str closer) {
    builder_add(out, opener);
    builder_add(out, name);
    builder_add(out, closer);
}

static bool fits_xml(Str text) {
    while (text.len) {
        int32_t point = utf8_take(&text);
        TRY(point < ' ' ? point == '\t' || point == '\n' || point == '\r' : (point | 1) != 0xFFFF);
    }
    return true;
}

static bool add_xml_row(const Markup *markup, const Batch *batch, size_t row, Builder *out,
                        Diag *diag) {
    Strs names = markup->names;
    add_tag(out, STR("<"), names.items[0], STR(">"));
    size_t start = out->len;
    for (size_t i = 1; i < names.count; i++) {
        if (vector_is_null(&batch->columns[i - 1], row)) continue;
        Str text = vector_text(&batch->columns[i - 1], row), name = names.items[i];
        if (!fits_xml(text)) {
            return FAIL(diag, E_CONVERSION, NOWHERE,
                        "cannot write %s to the element %.*s: XML has no such character",
                        diag_show(text).text, STR_ARG(name));
        }
        add_tag(out, STR("<"), name, text.len ? STR(">") : STR(" />"));
        xml_escape(out, text, false);
        if (text.len) add_tag(out, STR("</"), name, STR(">"));
    }
    if (out->len > start) {
        add_tag(out, STR("</"), names.items[0], STR(">"));
    } else {
        out->len--;
        builder_add(out, STR(" />"));
    }
    return true;
}

static bool is_xml_name(Str name) {
    for (size_t i = 0; i < name.len; i++) {
        int byte = (uint8_t)name.ptr[i];
        TRY(isalpha(byte) || byte == '_' || byte >= 0x80 ||
            (i && (isdigit(byte) || byte == '-' || byte == '.')));
    }
    return name.len;
}

bool xml_markup(Arena *arena, Strs names, const Markup **out, Diag *diag) {
    EACH (name, names) {
        if (!is_xml_name(*name)) {
            return FAIL(diag, E_BAD_ARGUMENT, NOWHERE, "%s cannot name an XML element",
                        diag_show(*name).text);
        }
    }
    *out = CLONE(arena, (Markup){add_xml_row, .names = names});
    return true;
}
