// The system calls under the `disk` medium. Tests wrap one of these to rehearse failures.
// Names are absolute. Each call gives 0 or an errno value.
#pragma once

#include "store/store.h"

typedef enum {
    OPEN_READ,
    OPEN_NEW,       // For writing; the name must be free.
    OPEN_UNCACHED,  // For writing aligned blocks into a file that exists.
    OPEN_NAMELESS,  // For both, in the named folder.
} OpenMode;

typedef struct Backend Backend;
struct Backend {
    // Follows symbolic links, as far as the name exists.
    int (*real_name)(Backend *b, const char *name, Arena *arena, Str *out);
    int (*stat)(Backend *b, const char *name, Entry *out);
    // The kind, size and time of each name in a folder. One that it cannot see is left as it is.
    int (*stat_names)(Backend *b, const char *folder, Strs names, Arena *arena, Entry *out);
    int (*list)(Backend *b, const char *folder, Arena *arena, FolderEntries *out);
    int (*open)(Backend *b, const char *name, OpenMode mode, int *handle, Entry *entry);
    int (*read)(Backend *b, int handle, uint64_t offset, void *out, size_t size);
    int (*write)(Backend *b, int handle, uint64_t offset, Str bytes);
    int (*sync)(Backend *b, int handle);
    int (*lock)(Backend *b, int handle, LockMode mode, bool waits);
    void (*close)(Backend *b, int handle);
    int (*make_folder)(Backend *b, const char *name);
    int (*move)(Backend *b, const char *from, const char *to, MoveMode mode);
    int (*link)(Backend *b, const char *from, const char *to);  // Also marks it as modified now.
    int (*remove)(Backend *b, const char *name);  // A file, a link or an empty folder.
};

Backend *local_backend(void);
// Sends all later calls to `backend`.
void store_set_backend(Store *s, Backend *backend);
