#include "expr/letter_case.h"

bool letter_case_kernel(Call *call) {
    Builder text = {.arena = call->arena};
    EACH_ROW (row, call) {
        text.len = 0;
        builder_map_case(&text, call_text(call, 0, row), (LetterCase)call->function->variant);
        call_set_text(call, row, builder_str(&text));
    }
    return true;
}
