#include "expr/letter_case.h"

#include "expr/shelf.h"

bool letter_case_kernel(Call *call) {
    Builder text = {.arena = call->arena};
    EACH_ROW (row, call) {
        builder_map_case(&text, call_text(call, 0, row), (LetterCase)call->function->variant);
        call_take_text(call, row, &text);
    }
    return true;
}
