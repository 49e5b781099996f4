// What the files of `check` share.
#pragma once

#include "bind/binder.h"
#include "delta/json_tree.h"
#include "exec/check/check.h"
#include "exec/script/script.h"

// A script, with what it can do for others.
typedef struct {
    CheckedScript *checked;
    ParsedBatches batches;
    json_t *creates, *alters;  // Sets of folded names.
    bool creates_from_query;
    bool has_guesses;  // Its statements have been mended with columns of unknown type.
} ProjectMember;

// The check of one script.
typedef struct {
    Arena *arena, *report_arena;
    Connection *connection;
    LIST(ProjectMember) members;
    ProjectMember *subject;
    json_t *provided;   // Folded names for which the other scripts have been tried.
    bool has_guesses;   // Some column's type may be wrong, so errors about types mean nothing.
    bool starts_again;  // So what is found from here on may be false.
    int lenders;        // Walks under way for the sake of another.
    size_t skipped;     // Statements that lack what an earlier one should have made.
    Pos first_skipped;
} Review;

// One walk over a script's statements.
typedef struct Walk Walk;
struct Walk {
    Review *review;
    ProjectMember *member;
    Str wanted;  // If set, the walk reports nothing, and only makes the objects of this name.
    Diag diag;
    // Binds a statement that holds no others. What fails leaves no trace.
    bool (*bind)(Walk *w, const Statement *s);
    // Gets a name from the other scripts, and says whether the statement can be tried again now.
    bool (*provide)(Walk *w, Str name);
    Strs lost;       // Variables and objects that the script should have made by now.
    Strs created;    // Objects that it has surely made.
    int conditions;  // Around the statement, which may therefore never run.
    bool in_body;    // Of a procedure or function.
    // U-SQL that is not part of the job: a body without its arguments, or a branch not taken.
    bool explores, in_dead_branch;
};

// project.c
// Mending changes a tree, so a walk that reports gets one of its own, in `arena`.
ParsedBatches walk_batches(const Walk *w, Arena *arena);
// Whether the statement creates or alters an object that the walk wants.
bool walk_wants(const Walk *w, const Statement *s);
// The last part of the name of what the statement creates, or nothing.
Str created_name(const Statement *s);
// A script other than the walk's own that creates `name`, or null.
const ProjectMember *find_creator(const Walk *w, Str name);
// Makes the objects of this name that other scripts create. False if that has been tried before.
bool provide(Walk *w, Str name);
bool was_provided(const Review *r, Str name);
// Settles or undoes what the work has bound, and closes it.
bool work_close(Work *work, bool keep, Diag *diag);
void work_open(Connection *c, Dialect dialect, Work *out);

// findings.c
bool is_missing_object(ErrorCode code);

// judge.c
// Binds the statement, mending it and trying again for as long as that may show more.
bool review_statement(Walk *w, Statement *s);
// Reports the walk's diagnostic, unless it may be false.
void report(Walk *w, const Statement *s, FindingKind kind);
void report_refusal(Walk *w, const Statement *s, Name refusal);
void report_unchecked(Walk *w, const Statement *s, const char *message);
void note_lost(Walk *w, const Statement *s);

// mend.c: puts a stand-in for the part of the query that holds `pos`. Sets `*guessed` if a
// column's type is then unknown.
bool mend_query(Arena *arena, Query *query, Pos pos, bool *guessed);
// A query with these columns, and no meaning.
Query stand_in_query(Arena *arena, ColumnDefs columns, Pos pos, bool *guessed);

// usql.c and tsql.c
void review_usql(Review *r, ProjectMember *member, Str wanted);
void review_tsql(Review *r, ProjectMember *member, Str wanted);
