#include "text/advice/example.h"

#include "base/utf8.h"

void examples_add(Examples *examples, Str text, bool is_telling) {
    if (text.len > sizeof examples->text) {
        text.len = sizeof examples->text;
        while (text.len && utf8_continues(text.ptr[text.len])) text.len--;
    }
    if (examples->count++ &&
        (is_telling == examples->is_telling ? str_compare(text, example_text(examples)) >= 0
                                            : !is_telling))
        return;
    examples->is_telling = is_telling;
    examples->size = (uint8_t)text.len;
    memcpy(examples->text, text.ptr, text.len);
}

void examples_merge(Examples *into, const Examples *other) {
    if (!other->count) return;
    examples_add(into, example_text(other), other->is_telling);
    into->count += other->count - 1;
}
