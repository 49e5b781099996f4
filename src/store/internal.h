// What the files of `store` share.
#pragma once

#include <pthread.h>

#include "store/backend.h"
#include "store/path.h"

// Paths under this one stand for the machine's own names. Scripts can't spell them.
#define OUTSIDE_FOLDER SYSTEM_FOLDER "/outside"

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

    pthread_mutex_t mutex;  // Guards the rest.
    Arena *arena;
    Aliases aliases[2];  // By PathUse.
    Str scratch;
};

// The back end's real name for a lake path, once it is known to stay inside.
MUST_USE bool locate(Store *s, Str path, Arena *arena, const char **name, Diag *diag);
// Passes an error of 0 as true, and reports any other as "can't `verb` `path`".
MUST_USE bool succeeded(int error, const char *verb, Str path, Diag *diag);
bool is_missing(int error);

// Makes a folder and its parents, and adds the number made to `made`.
int make_folders(Store *s, Str name, Arena *arena, int *made);
// Syncs a folder and `parents` of those above it.
int sync_folders(Store *s, Str name, int parents, Arena *arena);
// The machine's folder for large temporary files.
Str temporary_folder(void);
