// Paths with wildcards, and the files that they match.
// Invariants:
//   1. A search never enters catalog/ or _tarn/, and never leaves the lake and its mounts.
//   2. It passes over names that start with '_' or '.', unless the pattern spells that character.
//      A file set passes over tarn's own temporary files only.
//   3. It opens no file.
#pragma once

#include "bind/files/template.h"
#include "catalog/catalog.h"

// Fixed texts, with a wildcard between each two.
typedef Strs Glob;

typedef struct {
    Str root;  // The lake path before the first step that has a wildcard.
    LIST(Glob) steps;
    size_t wildcards;
    bool crosses;    // A wildcard matches '/' too, so there is at most one step.
    bool recursive;  // A folder that matches stands for its subfolders' files as well as its own.
    bool is_set;     // U-SQL's: only files match, and there may be none.
    Holes holes;     // Of a file set: one for each wildcard.
} FilePattern;
typedef LIST(FilePattern) FilePatterns;

typedef enum {
    PATH_RULES_TABLE,   // `*` stays within a name. A folder has its subfolders.
    PATH_RULES_COPY,    // `*` crosses '/'. A folder has its subfolders.
    PATH_RULES_ROWSET,  // `*` stays within a name. Only a final `/**` takes subfolders.
    PATH_RULES_SET,     // `*` stays within a name, and may follow another.
} PathRules;

// `written` is a path as a script spells it. %2A is a star that is no wildcard.
MUST_USE bool pattern_parse(Store *store, Str written, PathRules rules, Arena *arena,
                            FilePattern *out, Diag *diag);
MUST_USE bool pattern_from_template(Store *store, PathTemplate path, Arena *arena, FilePattern *out,
                                    Diag *diag);
// For messages.
Str pattern_text(Arena *arena, const FilePattern *pattern);
// Appends what each wildcard matched to `parts`: the least that it can, from left to right.
// A date part takes digits, and the most that it can. `holes` may be null.
bool glob_match(Arena *arena, Glob glob, const Hole *holes, Str text, Strs *parts);

typedef struct {
    Str path;
    Str stored;   // Where its bytes are: at `path`, unless this transaction wrote it.
    Strs parts;   // What each wildcard matched.
    Holes holes;  // Its pattern's.
    bool is_folder;
    const Entry *measured;  // Null unless the search has learnt it.
} FoundFile;
typedef LIST(FoundFile) FoundFiles;

// Drops what the caller has no use for. It gets folders before they are listed, with the parts
// that they have matched so far, and at last the files.
typedef struct PathSieve PathSieve;
struct PathSieve {
    void (*sift)(PathSieve *sieve, FoundFiles *found);
};

typedef struct {
    Store *store;
    Transaction *transaction;  // Whose outputs count as files; may be null.
    PathSieve *sieve;          // May be null.
} Search;

// Gives each file once, in order of its path. A pattern's root must exist, but for a file set's.
MUST_USE bool find_files(Arena *arena, Search search, FilePatterns patterns, FoundFiles *out,
                         Diag *diag);
// Fails if the path leads into the lake's own folders.
MUST_USE bool check_scan_root(Store *store, Str path, Diag *diag);
