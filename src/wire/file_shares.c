// Divides a scan's files among vertices, in their order and by their sizes. Delimited text is cut
// into ranges where a share ends within a file.
#include "bind/files/screen.h"
#include "text/read/decoder.h"
#include "wire/internal.h"

enum { FILE_COST_BYTES = 16 << 10, USUAL_GZIP_RATIO = 4 };

// A file, or a range of one.
typedef struct {
    TextFile file;
    int place;  // Among the scan's files.
    int group;  // Of Parquet files; -1 for an empty one.
} Part;
typedef LIST(Part) Parts;

static void wire_part(Wire *w, Part *part) {
    WIRE_STRUCT(Part, WIRE_AS(w, part->file, wire_text_file), WIRE_NUMBER(w, part->place),
                WIRE_NUMBER(w, part->group));
}

static bool may_be_cut(const FileScan *scan, const TextFile *file) {
    return scan->format == FORMAT_TEXT && !scan->set->extractor && !is_gzip_name(file->path);
}

uint64_t files_most_shares(const Rel *scan) {
    uint64_t most = 0, least = least_range_bytes(&scan->files.set->input);
    EACH (file, scan->files.list->files)
        most += may_be_cut(&scan->files, file) ? MAX(file->size / least, 1) : 1;
    return most;
}

static double cost_of(const TextFile *file) {
    return (double)file->size * (is_gzip_name(file->path) ? USUAL_GZIP_RATIO : 1) + FILE_COST_BYTES;
}

// The files' costs lie end to end, and each vertex takes an equal length.
typedef struct {
    Arena *arena;
    const FileScan *scan;
    size_t vertices;
    double share_cost;
} Division;

static Probes plan_probes(const Division *d) {
    Probes probes = {0};
    double before = 0;
    size_t vertex = 1;
    EACH (file, d->scan->list->files) {
        double cost = cost_of(file);
        for (; vertex < d->vertices && (double)vertex * d->share_cost < before + cost; vertex++) {
            double offset = ((double)vertex * d->share_cost - before) / cost * (double)file->size;
            if (may_be_cut(d->scan, file))
                probes_add_cut(d->arena, &d->scan->set->input, file, (uint64_t)offset, &probes);
        }
        before += cost;
    }
    return probes;
}

static size_t vertex_of_part(const Division *d, double before, const TextFile *part) {
    double middle = (double)(part->range.from + (part->range.to ?: part->size)) / 2;
    double at = before + cost_of(part) * (part->size ? middle / (double)part->size : 0.5);
    return MIN((size_t)(at / d->share_cost), d->vertices - 1);
}

// Each group has some of the files, in their order. `passed` counts those that were asked for.
static int group_of(const ListedFiles *list, size_t *passed, const TextFile *file) {
    for (size_t i = 0; i < list->groups.count; i++) {
        TextFiles files = list->groups.items[i].files;
        if (passed[i] == files.count || !str_equal(files.items[passed[i]].path, file->path))
            continue;
        passed[i]++;
        return (int)i;
    }
    return -1;
}

static bool deal_parts(const Division *d, const TextInput *input, Probes probes, Parts *shares,
                       Diag *diag) {
    const ListedFiles *list = d->scan->list;
    size_t *passed = NEW_ARRAY(d->arena, size_t, list->groups.count), next_probe = 0;
    double before = 0;
    TextFiles parts = {0};
    EACH (file, list->files) {
        Probes own = {0};
        for (; next_probe < probes.count && probes.items[next_probe].file == file; next_probe++)
            APPEND(d->arena, &own, probes.items[next_probe]);
        parts.count = 0;
        TRY(probes_divide(d->arena, d->scan->set->runtime, input, file, own, &parts, diag));
        int place = (int)(file - list->files.items), group = group_of(list, passed, file);
        EACH (part, parts)
            APPEND(d->arena, &shares[vertex_of_part(d, before, part)], (Part){*part, place, group});
        before += cost_of(file);
    }
    return true;
}

bool write_file_shares(Arena *arena, const Rel *scan, Prober *prober, size_t vertices, Wire **out,
                       Diag *diag) {
    const FileSet *set = scan->files.set;
    TextInput input = set->input;
    input.columns = fields_columns(arena, scan->fields);
    Division d = {arena, &scan->files, .vertices = vertices};
    EACH (file, scan->files.list->files) d.share_cost += cost_of(file) / (double)vertices;
    Probes probes = plan_probes(&d);
    Parts *shares = NEW_ARRAY(arena, Parts, vertices);
    TRY(run_probes(arena, set->runtime, &input, prober, probes, diag) &&
        deal_parts(&d, &input, probes, shares, diag));
    for (size_t i = 0; i < vertices; i++) WIRE_LIST(out[i], shares[i], wire_part);
    return true;
}

bool take_file_share(Wire *w, Rel *scan, Diag *diag) {
    Arena *arena = wire_arena(w);
    const ListedFiles *sent = scan->files.list;
    Parts parts = {0};
    WIRE_LIST(w, parts, wire_part);
    EACH (part, parts) wire_check(w, part->group < (int)sent->groups.count);
    TRY(wire_finish(w, NULL, diag));
    ListedFiles *list = NEW(arena, ListedFiles);
    TextFiles *grouped = NEW_ARRAY(arena, TextFiles, sent->groups.count);
    EACH (part, parts) {
        APPEND(arena, &list->files, part->file);
        APPEND(arena, &list->places, part->place);
        if (part->group >= 0) APPEND(arena, &grouped[part->group], part->file);
    }
    for (size_t i = 0; i < sent->groups.count; i++) {
        ParquetGroup group = sent->groups.items[i];
        group.files = grouped[i];
        if (group.files.count) APPEND(arena, &list->groups, group);
    }
    scan->files.list = list;
    if (scan->files.format == FORMAT_PARQUET) screen_groups(arena, scan, list);
    return check_versions(arena, wire_end(w)->store, list->files, diag);
}
