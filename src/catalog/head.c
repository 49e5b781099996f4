#include "catalog/head.h"

#include <inttypes.h>

#include "catalog/record_text.h"

bool head_read(const Lake *lake, Arena *arena, Head *out, Diag *diag) {
    TRY(store_fetch(lake->store, STR(HEAD_FILE), arena, &out->file, diag));
    if (!out->file.exists) return journal_read(lake, 0, arena, &out->record, diag);
    const json_t *json = json_parse(arena, out->file.bytes);
    out->record = (JournalRecord){.number = json_get_integer(json, "number"), .published = true};
    return record_from_json(arena, json, STR(HEAD_FILE), &out->record, diag);
}

bool head_check_kept(const Head *head, int64_t number, Diag *diag) {
    return head->record.vacuumed.first_kept <= number ||
           FAIL(diag, E_CONFLICT, NOWHERE,
                "the lake's record %" PRId64 " was vacuumed while this job stood still", number);
}

static MUST_USE bool swap(const Lake *lake, const Head *head, const JournalRecord *record,
                          Arena *arena, bool *swapped, Diag *diag) {
    json_t *json = record_to_json(arena, record);
    json_object_set_new(json, "number", json_integer(record->number));
    return store_swap(lake->store, STR(HEAD_FILE), &head->file, json_to_text(arena, json), swapped,
                      diag);
}

bool head_advance(const Lake *lake, const JournalRecord *record, JournalSteps owed, Arena *arena,
                  Head *head, Diag *diag) {
    while (head->record.number < record->number) {
        JournalRecord next = *record;
        bool swapped;
        next.published = true;
        next.steps = (JournalSteps){owed.items, owed.count, .capacity = 0};
        EACH (step, head->record.steps) {
            if (step->owed_since >= record->vacuumed.first_kept) APPEND(arena, &next.steps, *step);
        }
        TRY(swap(lake, head, &next, arena, &swapped, diag));
        if (swapped) head->record = next;
        TRY(swapped || head_read(lake, arena, head, diag));
    }
    return true;
}

bool head_settle(const Lake *lake, const Head *head, Str machine, Arena *arena, Diag *diag) {
    JournalRecord rest = head->record;
    rest.steps = (JournalSteps){0};
    EACH (step, head->record.steps) {
        if (!str_equal(step->machine, machine)) APPEND(arena, &rest.steps, *step);
    }
    return swap(lake, head, &rest, arena, &(bool){0}, diag);
}
