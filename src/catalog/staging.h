// The files and folders that a job has made and no commit names yet.
// Invariants:
//   1. Unless they are kept, they go when the arena closes.
//   2. If the process dies, the next writer removes all but the data files in tables' folders. In
//   an
//      object store, where a dead process looks like a paused one, only a vacuum does.
#pragma once

#include "catalog/journal.h"

typedef struct Staging Staging;

// Touches no storage until it is used.
Staging *staging_open(Arena *arena, const Lake *lake);
// Makes the job's folder if need be, and gives its name.
MUST_USE bool staging_claim(Staging *s, Str *job, Diag *diag);
// The same for a job that may stage nothing. In an object store that takes no request, then or
// later.
MUST_USE bool staging_name_job(Staging *s, Str *job, Diag *diag);
// The address for a new file that one move will take to `address`.
MUST_USE bool staging_place(Staging *s, Str address, Str *held, Diag *diag);
// Says that `folder` may be made, so that it goes again if the job fails.
MUST_USE bool staging_expect_folder(Staging *s, Str folder, Diag *diag);
// Makes the folder that a file will be moved into, and checks that it can be.
MUST_USE bool staging_make_room(Staging *s, Str address, Diag *diag);

// These prepare all that needs space for a step that follows a table's `version` - 1.
MUST_USE bool staging_commit_step(Staging *s, Str table_folder, int64_t version,
                                  const json_t *actions, JournalStep *out, Diag *diag);
MUST_USE bool staging_drop_step(Staging *s, Str table_folder, const JournalRecord *record,
                                const DeltaSnapshot *latest, JournalStep *out, Diag *diag);
// These do so for the file of a definition.
MUST_USE bool staging_define_step(Staging *s, Str path, Str text, JournalStep *out, Diag *diag);
MUST_USE bool staging_undefine_step(Staging *s, Str path, JournalStep *out, Diag *diag);

Str staging_data_name(Arena *arena, Str prefix);
// Takes charge of a data file that another process has named so. Thread-safe.
void staging_adopt(Staging *s, Str table_folder, Str relative);
// Names a new data file under `prefix` in a table's folder, relative to the folder. Thread-safe.
Str staging_data_file(Staging *s, Str table_folder, Str prefix);
// Like that, and makes it a link to the file at `from`.
MUST_USE bool staging_link(Staging *s, Str from, Str table_folder, Str prefix, Str *relative,
                           Diag *diag);
// In an object store those are copies, which wait for this so that they can be made together.
MUST_USE bool staging_make_links(Staging *s, Diag *diag);
void staging_forget_links(Staging *s);
// Writes a file that the commit will name.
MUST_USE bool staging_write_data_file(Staging *s, Str table_folder, Str relative, Str bytes,
                                      Diag *diag);
// Says that the commit will name this file, which may be one that was there before.
void staging_use_data_file(Staging *s, Str table_folder, Str relative);

// Makes all that was staged durable and appends `record`. What it names is kept if it has landed,
// as `journal_append` tells.
MUST_USE bool staging_append(Staging *s, const JournalRecord *record, Landing *out, Diag *diag);
// Keeps the data files of a commit that needs no record.
void staging_keep(Staging *s);

// Removes a job's folder, and the files that it staged elsewhere. What fails is left for later.
void staging_remove(const Lake *lake, Str folder);
