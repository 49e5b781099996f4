// What the files of `store` share.
// A lake path leads to a *name*: an absolute one on this machine, with its links followed, or a
// container's URL and a key.
#pragma once

#include <pthread.h>

#include "objects/objects.h"
#include "store/backend.h"
#include "store/path.h"

// Paths that scripts can't spell: the lake without its mounts, the machine's own names, and those
// in any container, as SCHEME/AUTHORITY/KEY.
#define DIRECT_FOLDER SYSTEM_FOLDER "/direct"
#define INSIDE_FOLDER DIRECT_FOLDER "/lake"
#define OUTSIDE_FOLDER DIRECT_FOLDER "/machine"
#define OBJECTS_FOLDER DIRECT_FOLDER "/objects"
#define SCRATCH_FOLDER SYSTEM_FOLDER "/scratch"

typedef struct {
    Str prefix;   // A lake path. For a URL or a drive, its first step is the account.
    Str written;  // The prefix as it was given.
    Str root;     // A name.
} Mount;

// A lake path that a script reached through an account or a drive with no mount.
typedef struct {
    Str path, account, written;
} Alias;
typedef LIST(Alias) Aliases;

struct Store {
    Backend *backend;
    Str root;  // The lake's name.
    LIST(Mount) mounts;
    Str outside_scratch;  // Stands in for SCRATCH_FOLDER where the lake has no room for it.
    Str cache_folder;
    Runtime *runtime;  // May be null.
    atomic_uint_fast64_t bytes_read, bytes_spilled;
    atomic_size_t downloading_bytes;

    pthread_mutex_t transfer_mutex;  // Guards the next four.
    pthread_cond_t uploaded;
    size_t uploading_bytes;
    Arena *container_arena;
    LIST(Container *) containers;

    pthread_mutex_t mutex;  // Guards the rest.
    Arena *arena;
    Aliases aliases[2];  // By PathUse.
    Str scratch;
    struct Leases *leases;
};

// open.c
// The name that a URL spells, and its container, which is opened when it is first met.
MUST_USE bool reach_url(Store *s, Str url, Arena *arena, Container **container, Str *name,
                        Diag *diag);
// How much memory requests may hold in each direction.
size_t transfer_limit_bytes(const Store *s);

// spelling.c
bool split_at(Str text, const char *separator, Str *before, Str *after);
bool split_url(Str text, Str *scheme, Str *rest);
// A URL's query may hold a signature, which no message may show.
Str without_query(Str written);
MUST_USE bool parse_mount_prefix(Arena *arena, Str written, Str *path, Diag *diag);

// locate.c
static inline bool is_url(Str name) { return name.ptr[0] != '/'; }
const Mount *find_mount(const Store *s, Str path);
// The name of a lake path, once it is known to stay inside.
MUST_USE bool find_name(Store *s, Str path, Arena *arena, Str *out, Diag *diag);
// The same for one on this machine, and for one that is remote.
MUST_USE bool locate(Store *s, Str path, Arena *arena, const char **name, Diag *diag);
typedef struct {
    Container *container;
    Str key;
} ObjectPlace;
MUST_USE bool locate_object(Store *s, Str path, Arena *arena, ObjectPlace *out, Diag *diag);
// Refuses a URL that its store would list under another name.
MUST_USE bool check_kept_name(Str url, Diag *diag);
// Whether both are on this machine, or both in one container.
bool are_together(Store *s, Str a, Str b, Arena *arena);
MUST_USE bool fail_outside(Str written, Diag *diag);
// A path as its user knows it.
Shown show_path(Str path);

// reserved.c, scratch.c
bool is_reserved(Str path);  // By its spelling alone.
// False for what no one reads after a power cut, and so is never synced.
bool is_lasting(const Store *s, Str path);
// The machine's folder for large temporary files.
Str temporary_folder(void);

// spill.c
// For a file that only passes through, and so is not counted as a spill.
MUST_USE bool spill_write(SpillFile *file, uint64_t offset, Str bytes, Diag *diag);

// disk/folders.c
// Passes an error of 0 as true, and reports any other as "cannot `verb` `path`".
MUST_USE bool succeeded(int error, const char *verb, Str path, Diag *diag);
bool is_missing(int error);
// Makes a folder and its parents, and adds the number made to `made`.
int make_folders(Store *s, Str name, Arena *arena, int *made);
// Syncs a folder and `parents` of those above it.
int sync_folders(Store *s, Str name, int parents, Arena *arena);
