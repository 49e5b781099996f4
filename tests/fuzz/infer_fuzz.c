// The guesses of `tarn infer`, and the inference of columns by position and by name.
#include "fuzz.h"
#include "text/advice/layout.h"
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
    in->dialect = sniffed.dialect;
    in->dialect.syntax = choice >> 3 & 3;
    Survey survey;
    if (!text_infer_columns(arena, runtime, in, choice & 4 && in->dialect.header, &survey, &diag))
        return;
    in->columns = survey.columns;
    in->dialect.header &= choice >> 5 & 1;
    if (choice & 64) in->dialect.delimiter = STR(",");
    layout_doubts(runtime, in, in->files.items, &diag);
}
