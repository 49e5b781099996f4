// What the files of `store` share.
#pragma once

#include <pthread.h>

#include "store/backend.h"
#include "store/path.h"

// Paths that scripts can't spell: the lake without its mounts, and the machine's own names.
#define DIRECT_FOLDER SYSTEM_FOLDER "/direct"
#define INSIDE_FOLDER DIRECT_FOLDER "/lake"
#define OUTSIDE_FOLDER DIRECT_FOLDER "/machine"
#define SCRATCH_FOLDER SYSTEM_FOLDER "/scratch"

typedef struct {
    Str prefix;  // A lake path. For a URL or a drive, its first step is the account.
    Str root;    // A real name.
} Mount;

// A lake path that a script reached through an account or a drive with no mount.
typedef struct {
    Str path, account, written;
} Alias;
typedef LIST(Alias) Aliases;

struct Store {
    Backend *backend;
    Str root;  // The lake's real name.
    LIST(Mount) mounts;
    Str outside_scratch;  // Stands in for SCRATCH_FOLDER where the lake has no room for it.
    atomic_uint_fast64_t bytes_read, bytes_spilled;

    pthread_mutex_t mutex;  // Guards the rest.
    Arena *arena;
    Aliases aliases[2];  // By PathUse.
    Str scratch;
};

// The back end's real name for a lake path, once it is known to stay inside.
MUST_USE bool locate(Store *s, Str path, Arena *arena, const char **name, Diag *diag);
// Passes an error of 0 as true, and reports any other as "cannot `verb` `path`".
MUST_USE bool succeeded(int error, const char *verb, Str path, Diag *diag);
// A path as its user knows it.
Shown show_path(Str path);
bool is_missing(int error);
bool is_reserved(Str path);  // By its spelling alone.
// False for what no one reads after a power cut, and so is never synced.
bool is_lasting(const Store *s, Str path);

// Makes a folder and its parents, and adds the number made to `made`.
int make_folders(Store *s, Str name, Arena *arena, int *made);
// Syncs a folder and `parents` of those above it.
int sync_folders(Store *s, Str name, int parents, Arena *arena);
// The machine's folder for large temporary files.
Str temporary_folder(void);
