// FORMATMESSAGE, which also makes RAISERROR's text: % [flags] [width] [.precision] [size] type.
#include <stdlib.h>

#include "bind/system/internal.h"
#include "convert/unicode.h"

enum { MOST_CHARACTERS = 2047 };

typedef struct {
    Call *call;
    size_t row, argument;
    const char *at;  // In the format, which ends with a zero.
    Builder text;
} Message;

static Value next_argument(Message *m) {
    return ++m->argument < m->call->arg_count ? vector_get(&m->call->args[m->argument], m->row)
                                              : value_null(TYPE(NULL));
}

static int read_size(Message *m) {
    if (*m->at != '*') {
        size_t digits = strspn(m->at, "0123456789");
        long size = digits ? strtol(m->at, NULL, 10) : 0;
        m->at += digits;
        return (int)MIN(size, MOST_CHARACTERS);
    }
    m->at++;
    Value size = next_argument(m);
    return size.null || !type_is_integer(size.type)
               ? 0
               : (int)MAX(MIN(size.integer, MOST_CHARACTERS), 0);
}

static void add_string(Message *m, Str text, bool left, int width, int precision) {
    Str cut;
    if (precision >= 0 && utf16_slice(m->call->arena, text, 0, (size_t)precision, &cut)) text = cut;
    int padding = MAX(width - (int)utf16_length(text), 0);
    builder_format(&m->text, "%*s%.*s%*s", left ? 0 : padding, "", STR_ARG(text),
                   left ? padding : 0, "");
}

static bool add_conversion(Message *m) {
    Str flags = {m->at, strspn(m->at, "-+0# ")};
    m->at += flags.len;
    int width = read_size(m), precision = *m->at == '.' ? (m->at++, read_size(m)) : -1;
    m->at += strncmp(m->at, "I64", 3) ? strspn(m->at, "hl") : 3;
    char type = *m->at++;
    if (!type || !strchr("diouxXs", type)) {
        diag_set(m->call->diag, E_BAD_FORMAT_MARK, NOWHERE,
                 "a %% in this message starts no conversion such as %%d or %%s");
        diag_hint(m->call->diag, "Write %%%% for the sign itself.");
        return false;
    }
    Value value = next_argument(m);
    if (!value.null && (type == 's') != (value.type.kind == TYPE_STRING))
        return FAIL(m->call->diag, E_BAD_SUBSTITUTION, NOWHERE,
                    "argument %zu does not have the type that %%%c takes", m->argument, type);
    if (value.null || type == 's') {
        add_string(m, value.null ? STR("(null)") : value.text, memchr(flags.ptr, '-', flags.len),
                   width, precision);
        return true;
    }
    bool as_32_bits = !strchr("di", type) && value.type.kind != TYPE_INT64;
    builder_format(&m->text, str_format(m->call->arena, "%%%.*s*.*ll%c", STR_ARG(flags), type).ptr,
                   width, precision,
                   as_32_bits ? (long long)(uint32_t)value.integer : (long long)value.integer);
    return true;
}

static bool format_row(Message *m) {
    while (*m->at) {
        char c = *m->at++;
        if (c == '%' && *m->at != '%') {
            TRY(add_conversion(m));
            continue;
        }
        m->at += c == '%';
        builder_char(&m->text, c);
    }
    Str text = builder_str(&m->text), cut;
    if (utf16_length(text) > MOST_CHARACTERS &&
        utf16_slice(m->call->arena, text, 0, MOST_CHARACTERS - 3, &cut))
        text = str_format(m->call->arena, "%.*s...", STR_ARG(cut));
    call_set_text(m->call, m->row, text);
    return true;
}

static bool format_messages(Call *call) {
    EACH_ROW (row, call) {
        if (vector_is_null(&call->args[0], row)) {
            vector_set_null(&call->result, row);
            continue;
        }
        TRY(format_row(&(Message){
            call, row, 0, str_to_c(call->arena, call_text(call, 0, row)), {.arena = call->arena}}));
    }
    return true;
}

bool bind_format_message(Binder *b, Exprs arguments, Pos pos, const Expr **out) {
    static const Function function = {
        .name = "FORMATMESSAGE", .kernel = format_messages, .sees_null = true};
    if (!arguments.count || type_is_integer(arguments.items[0]->type))
        return FAIL(b->diag, E_UNKNOWN_MESSAGE, pos,
                    "there are no numbered messages: give the message's text");
    EACH (argument, arguments) {
        if (!type_is_integer((*argument)->type))
            TRY(bind_assign(b, *argument, NULLABLE(STRING), pos, argument));
    }
    *out = expr_call(b->arena, &function,
                     type_nullable(tsql_string_type(true, MOST_CHARACTERS), true), arguments, pos);
    return true;
}
