// What is refused so far.
#include "text/infer.h"
#include "text/reader.h"

bool text_infer_columns(Arena *, Runtime *, Store *, TextFiles, const TextDialect *, Columns *,
                        Diag *diag) {
    return FAIL(diag, E_UNSUPPORTED, NOWHERE, "tarn cannot infer columns yet");
}
