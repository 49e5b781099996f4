// The guesses of `tarn infer`, and the inference of columns by position and by name.
#include "fuzz.h"
#include "text/infer/infer.h"
#include "text/infer/sniff.h"

void fuzz(Arena *arena, Str input) {
    uint8_t choice = fuzz_take_byte(&input);
    Runtime *runtime = fuzz_runtime(arena, choice & 1);
    TextInput *in = fuzz_file(arena, input);
    Sniffed sniffed;
    Diag diag;
    if (!text_sniff(arena, runtime, in->store, in->files, choice & 2 ? 1252 : CODE_PAGE_UTF8,
                    &sniffed, &diag))
        return;
    bool by_name = choice & 4 && sniffed.dialect.header;
    (by_name ? text_infer_named_columns : text_infer_columns)(
        arena, runtime, in->store, in->files, &sniffed.dialect, &(Columns){0}, &diag);
}
