#include "cli/infer.h"

bool infer_command(Arena *, Runtime *, const Options *, Diag *diag) {
    return FAIL(diag, E_UNSUPPORTED, NOWHERE, "tarn cannot infer columns yet");
}
