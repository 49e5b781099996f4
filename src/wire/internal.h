// What the files of `wire` share.
#pragma once

#include "text/read/ranges.h"
#include "wire/shares.h"

// files.c. It has no files or columns until its scan runs.
void wire_text_input(Wire *w, TextInput *input, size_t columns);
void wire_text_file(Wire *w, TextFile *file);

// table_shares.c and file_shares.c. `out` has a writer for each vertex.
uint64_t table_most_shares(const Rel *scan);
uint64_t files_most_shares(const Rel *scan);
void write_table_shares(Arena *arena, const Rel *scan, Sharing sharing, size_t vertices,
                        Wire **out);
MUST_USE bool write_file_shares(Arena *arena, const Rel *scan, Prober *prober, size_t vertices,
                                Wire **out, Diag *diag);
MUST_USE bool take_table_share(Wire *w, Rel *scan, Diag *diag);
MUST_USE bool take_file_share(Wire *w, Rel *scan, Diag *diag);

// shares.c: starts an errand, which `scan_run_errand` hands to the `answer_` function of its kind.
typedef enum { ERRAND_PROBES, ERRAND_INQUEST } ErrandKind;
Wire *errand_writer(Arena *arena, ErrandKind kind);
MUST_USE bool answer_probes(Wire *errand, Str *answer, Diag *diag);
MUST_USE bool answer_inquest(Wire *errand, const Environment *environment, Str *answer, Diag *diag);

// probes.c: runs them on the prober's vertices if that pays, and otherwise here.
MUST_USE bool run_probes(Arena *arena, Runtime *runtime, const TextInput *input, Prober *prober,
                         Probes probes, Diag *diag);

// reports.c. `failure` is what ended the read, or null.
Str write_report(Arena *arena, const Rel *scan, const Source *source, const Diag *failure);
// Fails if one of the files is not the version that was listed.
MUST_USE bool check_versions(Arena *arena, Store *store, TextFiles files, Diag *diag);
