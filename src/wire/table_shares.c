// Divides a table's kept rows among vertices. A share is a list of files, each with its row ranges.
#include "table/output.h"
#include "wire/internal.h"

enum { GUESSED_ROW_BYTES = 50, FILE_COST_ROWS = 2000 };

static void wire_row_range(Wire *w, RowRange *range) {
    WIRE_STRUCT(RowRange, WIRE_NUMBER(w, range->first), WIRE_NUMBER(w, range->end));
}

static void wire_share(Wire *w, const Table *table, Scan *share) {
    wire_list(w, &share->files, sizeof(ScanFile));
    EACH (kept, share->files) {
        WIRE_STRUCT(ScanFile, WIRE_BY(kept->file, wire_table_file(w, table, &kept->file)),
                    WIRE_LIST(w, kept->ranges, wire_row_range));
    }
}

static int64_t kept_rows(const ScanFile *kept) {
    const DataFile *file = kept->file;
    if (file->rows < 0) return file->size / GUESSED_ROW_BYTES;
    int64_t rows = kept->ranges.count ? 0 : file->rows;
    EACH (range, kept->ranges) rows += range->end - range->first;
    return rows;
}

uint64_t table_most_shares(const Rel *scan) {
    uint64_t most = 0;
    EACH (kept, scan->notes->scan.files)
        most += kept->file->rows < 0 ? 1 : (uint64_t)kept_rows(kept) / ROW_GROUP_ROWS + 1;
    return most;
}

// Adds those of the rows that are kept. A file's rows come in order.
static void add_rows(Arena *arena, Scan *share, const ScanFile *kept, RowRange rows) {
    RowRange all = {0, kept->file->rows};
    RowRanges ranges = kept->ranges.count ? kept->ranges : (RowRanges){&all, 1, 1};
    EACH (range, ranges) {
        RowRange both = {MAX(rows.first, range->first), MIN(rows.end, range->end)};
        if (both.first >= both.end) continue;
        if (!share->files.count || share->files.items[share->files.count - 1].file != kept->file)
            APPEND(arena, &share->files, (ScanFile){.file = kept->file});
        RowRanges *taken = &share->files.items[share->files.count - 1].ranges;
        if (!taken->count || taken->items[taken->count - 1].end != both.first)
            APPEND(arena, taken, both);
        taken->items[taken->count - 1].end = both.end;
        if (taken->items->first == all.first && taken->items->end == all.end) taken->count = 0;
    }
}

static void share_by_buckets(Arena *arena, const Rel *scan, size_t vertices, Scan *shares) {
    int buckets = scan->table->layout.buckets;
    EACH (kept, scan->notes->scan.files) {
        assert(kept->file->layout_id && kept->file->buckets.count);
        EACH (run, kept->file->buckets) {
            int bucket = MIN(MAX(run->bucket, 0), buckets - 1);
            add_rows(arena, &shares[vertex_of_bucket(bucket, buckets, (int)vertices)], kept,
                     (RowRange){run->first_row, run->first_row + run->rows});
        }
    }
}

// Where the row group that starts at `row` is likely to end. A wrong guess only costs time.
static int64_t group_end(const DataFile *file, int64_t row) {
    int64_t end = MIN(row + ROW_GROUP_ROWS, file->rows);
    if (end == file->rows) return end;
    for (size_t i = file->buckets.count; i--;) {
        int64_t start = file->buckets.items[i].first_row;
        if (start > row && start <= end) return start;
    }
    return end;
}

// Each piece goes to the vertex that its middle falls to.
static void share_evenly(Arena *arena, const Rel *scan, size_t vertices, Scan *shares) {
    double total = 0, before = 0;
    EACH (kept, scan->notes->scan.files) total += (double)(kept_rows(kept) + FILE_COST_ROWS);
    EACH (kept, scan->notes->scan.files) {
        double cost = (double)(kept_rows(kept) + FILE_COST_ROWS), scale = (double)vertices / total;
        int64_t rows = kept->file->rows;
        if (rows <= ROW_GROUP_ROWS || kept->ranges.count) {
            APPEND(arena, &shares[(size_t)((before + cost / 2) * scale)].files, *kept);
            rows = 0;
        }
        for (RowRange piece = {0}; piece.first < rows; piece.first = piece.end) {
            piece.end = group_end(kept->file, piece.first);
            double middle = before + cost * (double)(piece.first + piece.end) / 2 / (double)rows;
            add_rows(arena, &shares[MIN((size_t)(middle * scale), vertices - 1)], kept, piece);
        }
        before += cost;
    }
}

void write_table_shares(Arena *arena, const Rel *scan, Sharing sharing, size_t vertices,
                        Wire **out) {
    Scan *shares = NEW_ARRAY(arena, Scan, vertices);
    (sharing == SHARE_BY_BUCKETS ? share_by_buckets : share_evenly)(arena, scan, vertices, shares);
    for (size_t i = 0; i < vertices; i++) wire_share(out[i], scan->table, &shares[i]);
}

bool take_table_share(Wire *w, Rel *scan, Diag *diag) {
    Scan *share = &scan->notes->scan;
    *share = (Scan){.is_share = true};
    wire_share(w, scan->table, share);
    TRY(wire_finish(w, NULL, diag));
    EACH (kept, share->files) share->rows += (uint64_t)kept_rows(kept);
    return true;
}
