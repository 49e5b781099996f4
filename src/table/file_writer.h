// Puts row groups in a table's new data files, encoding them on many threads.
#pragma once

#include "parquet/footer.h"
#include "table/sort/row_format.h"
#include "table/writer.h"

typedef struct FileWriter FileWriter;

// It lives until the next file is begun.
typedef struct {
    Arena *arena;   // Stays open until its row groups are written.
    DataFile data;  // The caller sets `rows` and the tags, and the writer the rest.
    OutFile *out;
    RowGroups groups;
    size_t placed_groups;  // Those that have their offset; `data.size` is where the next goes.
} NewFile;

// A row group that is yet to be written.
typedef struct {
    NewFile *file;
    size_t index;
    const void *content;
    ChunkSummary *chunks;  // One for each leaf.
    Arena *arena;          // For their text.
} Piece;

// Appends the piece's column chunks to `out`, and fills in their summaries.
typedef bool EncodePiece(void *context, const Piece *piece, int worker, Buffer *out, Diag *diag);

typedef struct {
    Runtime *runtime;
    int threads;
    const TableTarget *target;
    const RowFormat *format;
    Arena *results;  // For the files' descriptions.
    EncodePiece *encode;
    void *context;
} FileWork;

FileWriter *file_writer_open(Arena *arena, FileWork work);
MUST_USE bool file_writer_begin(FileWriter *w, Values partition, NewFile **out, Diag *diag);
// Adds a row group to the file that was begun last.
void file_writer_add(FileWriter *w, size_t rows, const void *content);
// Writes the row groups so far, whose content is not needed afterwards.
MUST_USE bool file_writer_flush(FileWriter *w, Diag *diag);
// Makes all files durable.
MUST_USE bool file_writer_finish(FileWriter *w, DataFiles *files, Diag *diag);
