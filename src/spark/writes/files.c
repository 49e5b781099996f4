// Text and Parquet files. Vertices write in the write's folder: whole files where they can, which
// the coordinator links to their staged places, and otherwise parts, which it joins.
#include "bind/files/stager.h"
#include "spark/writes/internal.h"
#include "store/path.h"
#include "streams/streams.h"

static Route route_files(Spread *spread, double rows) {
    (void)rows;
    const Write *write = spread->write;
    if (!write->file_set) return (Route){.kind = ROUTE_ANYWHERE};
    Arena *arena = spread->shared.arena;
    Fields fields = write->rows->fields;
    return (Route){ROUTE_BY_KEYS, EXPRS(arena, field_expr(arena, fields.items[fields.count - 1])),
                   .sorts_apart = true};
}

static bool is_in_parts(const Piece *piece) {
    return !piece->write.file_set && !piece->write.fills_folder && piece->vertices > 1;
}

static Str new_path(Arena *arena, const Piece *piece) {
    return path_join(arena, piece->folder, random_uuid(arena));
}

typedef struct {
    FileStager stager;
    Piece *piece;
    Arena *arena;  // Workers use it, one at a time.
} VertexStager;

static bool stage_on_vertex(FileStager *stager, Str written, Str path, Str *staged, Diag *diag) {
    (void)path, (void)diag;
    const VertexStager *s = (VertexStager *)stager;
    *staged = new_path(s->arena, s->piece);
    APPEND(s->arena, &s->piece->files, (WholeFile){str_copy(s->arena, written), *staged});
    return true;
}

static void wire_markup(Wire *w, Markup *m) {
    WIRE_STRUCT(Markup, WIRE_STATIC(w, m->add_row), WIRE_NUMBER(w, m->opener),
                WIRE_NUMBER(w, m->separator), WIRE_NUMBER(w, m->closer),
                WIRE_AS(w, m->names, wire_strs));
}

static void wire_codec(Wire *w, Codec *codec) { WIRE_NUMBER(w, *codec); }

static void wire_file_write(Wire *w, Write *write) {
    TextTarget *t = &write->text;
    ParquetTarget *p = &write->parquet;
    WIRE_STRUCT(TextTarget, WIRE_LOCAL(w, t->store, wire_end(w)->store), WIRE_OMIT(t->path),
                WIRE_NUMBER(w, t->gzip), WIRE_AS(w, t->columns, wire_columns),
                WIRE_AS(w, t->dialect, wire_dialect), WIRE_POINTER(w, t->markup, wire_markup),
                WIRE_OMIT(t->part));
    WIRE_STRUCT(ParquetTarget, WIRE_LOCAL(w, p->store, wire_end(w)->store), WIRE_OMIT(p->path),
                WIRE_AS(w, p->columns, wire_columns), WIRE_NUMBER(w, p->sorted),
                WIRE_NUMBER(w, p->group_rows), WIRE_NUMBER(w, p->group_bytes),
                WIRE_NUMBER(w, p->as_stored),
                WIRE_ARRAY(w, p->codecs, p->columns.count, wire_codec), WIRE_OMIT(p->part));
    bool is_set = write->file_set;
    WIRE_NUMBER(w, is_set);
    WIRE_LOCAL(w, write->file_set, is_set ? &NEW(wire_arena(w), VertexStager)->stager : NULL);
    WIRE_NUMBER(w, write->fills_folder);
}

static bool open_files(Piece *piece, FileScanner *scanner, Sink **out, Diag *diag) {
    (void)scanner;
    Write *write = &piece->write;
    write->text.path = write->parquet.path = new_path(piece->arena, piece);
    if (write->file_set) {
        *(VertexStager *)write->file_set =
            (VertexStager){{stage_on_vertex}, piece, arena_open(piece->arena)};
    } else if (is_in_parts(piece)) {
        write->text.part = &piece->text;
        write->parquet.part = &piece->parquet;
    } else {
        APPEND(piece->arena, &piece->files, (WholeFile){.path = write->text.path});
    }
    return open_file_sink(piece->arena, piece->environment->runtime, write, out, diag);
}

static void wire_whole_file(Wire *w, WholeFile *file) {
    WIRE_STRUCT(WholeFile, WIRE_STR(w, file->written), WIRE_STR(w, file->path));
}

static void wire_checksum(Wire *w, Checksum *c) {
    WIRE_STRUCT(Checksum, WIRE_NUMBER(w, c->crc), WIRE_NUMBER(w, c->size));
}

static void wire_bounds(Wire *w, ChunkBounds *b) {
    WIRE_STRUCT(ChunkBounds, WIRE_AS(w, b->min, wire_value), WIRE_AS(w, b->max, wire_value));
}

static void wire_chunk(Wire *w, ChunkSummary *c) {
    WIRE_STRUCT(ChunkSummary, WIRE_NUMBER(w, c->level_count), WIRE_NUMBER(w, c->nulls),
                WIRE_NUMBER(w, c->null_rows), WIRE_NUMBER(w, c->bytes),
                WIRE_NUMBER(w, c->uncompressed_bytes), WIRE_NUMBER(w, c->dictionary_bytes),
                WIRE_AS(w, c->bounds, wire_bounds));
}

static void wire_parquet_part(Wire *w, ParquetPart *p) {
    FileRange *b = &p->bytes;
    WIRE_STRUCT(FileRange, WIRE_STR(w, b->path), WIRE_NUMBER(w, b->offset),
                WIRE_NUMBER(w, b->size));
    WIRE_NUMBER(w, p->leaves);
    wire_list(w, &p->groups, sizeof(RowGroup));
    EACH (g, p->groups)
        WIRE_STRUCT(RowGroup, WIRE_NUMBER(w, g->rows), WIRE_NUMBER(w, g->offset),
                    WIRE_ARRAY(w, g->chunks, p->leaves, wire_chunk));
}

static void wire_file_findings(Wire *w, Piece *piece) {
    TextPart *t = &piece->text;
    WIRE_LIST(w, piece->files, wire_whole_file);
    WIRE_STRUCT(TextPart, WIRE_STR(w, t->path), WIRE_NUMBER(w, t->rows), WIRE_NUMBER(w, t->size),
                WIRE_AS(w, t->checksum, wire_checksum));
    wire_parquet_part(w, &piece->parquet);
}

static bool join_parts(const Spread *spread, Arena *arena, Sink *totals, Diag *diag) {
    const Piece *shared = &spread->shared;
    Sink *file;
    TRY(open_file_sink(arena, shared->environment->runtime, spread->write, &file, diag));
    for (const Piece *piece = spread->pieces; piece < spread->pieces + shared->vertices; piece++) {
        if (!piece->counts.rows_written) continue;
        TRY(spread->write->kind == WRITE_TEXT
                ? text_writer_add_part(file, &piece->text, diag)
                : parquet_writer_add_part(file, &piece->parquet, diag));
    }
    TRY(file->finish(file, diag));
    totals->files_written = file->files_written;
    totals->bytes_written = file->bytes_written;
    return true;
}

typedef struct {
    Store *store;
    Strs from, to;
} Links;

// NAME.txt.gz, then NAME_00001.txt.gz and so on.
static Str numbered_name(Arena *arena, Str path, size_t number) {
    Str name = path_name(path);
    const char *dot = memchr(name.ptr, '.', name.len);
    int stem = (int)(dot ? (size_t)(dot - path.ptr) : path.len);
    return str_format(arena, "%.*s_%05zu%.*s", stem, path.ptr, number, (int)path.len - stem,
                      path.ptr + stem);
}

static bool stage_whole_file(const Spread *spread, const WholeFile *file, Links *links,
                             Diag *diag) {
    Arena *arena = spread->shared.arena;
    Write write = *spread->write;
    Str *staged = write.kind == WRITE_TEXT ? &write.text.path : &write.parquet.path;
    if (write.file_set) {
        TRY(stage_file(write.file_set, file->written, arena, &write, diag));
    } else if (links->to.count) {
        TRY(catalog_stage_output(spread->shared.environment->transaction,
                                 numbered_name(arena, write.name, links->to.count), staged, diag));
    }
    APPEND(arena, &links->from, file->path);
    APPEND(arena, &links->to, *staged);
    return true;
}

static bool link_file(void *context, size_t index, int worker, Diag *diag) {
    (void)worker;
    const Links *links = context;
    return store_link(links->store, links->from.items[index], links->to.items[index], diag);
}

// A file with no rows is kept only if there is no other.
static bool link_files(const Spread *spread, Sink *totals, Diag *diag) {
    Links links = {.store = spread->shared.environment->store};
    totals->bytes_written = 0;
    for (const Piece *piece = spread->pieces; piece < spread->pieces + spread->shared.vertices;
         piece++) {
        if (!piece->counts.rows_written && (piece->vertex || totals->rows_written)) continue;
        EACH (file, piece->files) TRY(stage_whole_file(spread, file, &links, diag));
        totals->bytes_written += piece->counts.bytes_written;
    }
    totals->files_written = links.to.count;
    TRY(store_each(links.store, spread->shared.folder, links.to.count, link_file, &links, diag));
    Str synced = {0};
    EACH (path, links.to) {
        if (str_equal(path_parent(*path), synced)) continue;
        synced = path_parent(*path);
        TRY(store_sync_folder(links.store, synced, 0, diag));
    }
    return true;
}

static bool finish_files(Spread *spread, Sink *totals, Diag *diag) {
    if (!is_in_parts(&spread->shared)) return link_files(spread, totals, diag);
    Arena *arena = arena_open(spread->shared.arena);
    bool ok = join_parts(spread, arena, totals, diag);
    arena_close(arena);
    return ok;
}

const Manner file_manner = {.route = route_files,
                            .wire_write = wire_file_write,
                            .open = open_files,
                            .wire_findings = wire_file_findings,
                            .finish = finish_files};
