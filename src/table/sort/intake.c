#include "table/sort/intake.h"

// A Parquet page's size is a signed 32-bit number.
enum { MOST_ROW_BYTES = 1 << 30 };

// A row is held, unpacked, compressed and encoded all at once.
static bool check_row_size(const Intake *intake, size_t bytes, Diag *diag) {
    if (bytes > MOST_ROW_BYTES)
        return FAIL(diag, E_LIMIT, NOWHERE, "a row of table '%.*s' takes more than 1 GB",
                    STR_ARG(intake->table->name.table));
    if (bytes <= intake->runtime->budget.limit / 4) return true;
    budget_exhausted("a row of this size", diag);
    return false;
}

bool take_rows_in(Intake intake, Selection selection, Diag *diag) {
    const size_t *sizes = packer_measure(intake.packer, selection);
    for (size_t first = 0, end = 0; first < selection.count; first = end) {
        size_t bytes = 0;
        while (end < selection.count && bytes < PARCEL_BYTES) bytes += sizes[end++];
        TRY(check_row_size(&intake, sizes[end - 1], diag));
        RowRefs refs;
        TRY(sorter_add(intake.sorter, intake.worker, end - first, bytes, &refs, diag));
        packer_write(intake.packer, first, refs, (char *)(refs.items + refs.count));
        intake.place(intake.context, intake.worker, refs, first);
    }
    return true;
}
