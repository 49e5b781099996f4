// Finds what the word at the cursor may be.
#include <ctype.h>
#include <stdlib.h>

#include "cli/shell/shell.h"

static const char shared_words[] =
    "ALTER APPLY BETWEEN CASE CLUSTERED COUNT CREATE CROSS DATABASE DECLARE DELETE DESC DISTINCT "
    "DROP ELSE EXCEPT EXISTS FETCH FROM FULL FUNCTION GROUP HASH HAVING INDEX INNER INSERT "
    "INTERSECT INTO JOIN LEFT NULL OFFSET ORDER OUTER OVER PARTITION PROCEDURE RIGHT SCHEMA SELECT "
    "TABLE THEN TRUNCATE UNION VALUES VIEW WHEN WHERE";
static const char *const dialect_words[] = {
    [DIALECT_USQL] =
        "ANTISEMIJOIN DISTRIBUTED EXPLODE EXTRACT Extractors OUTPUT Outputters "
        "PARTITIONED SEMIJOIN USING",
    [DIALECT_TSQL] =
        "BEGIN CAST COALESCE COLUMNSTORE COMMIT CONVERT COPY DISTRIBUTION EXECUTE "
        "EXPLAIN EXTERNAL LOAD MATCHED MERGE OPENROWSET PRINT RENAME REPLICATE "
        "ROLLBACK ROUND_ROBIN SNAPSHOT SURROGATE TRANSACTION UPDATE USING WITH",
};

typedef struct {
    Arena *arena;
    Str typed;  // Without an opening bracket.
    bool bracketed;
    Strs choices;
} Search;

static bool is_name_byte(char c) {
    return isalnum((unsigned char)c) || c & 0x80 || (c && strchr("_@#$", c));
}

static Str word_before(Str text, size_t end) {
    size_t start = end;
    while (start && is_name_byte(text.ptr[start - 1])) start--;
    return str_slice(text, start, end);
}

static bool fits(const Search *s, Str word) {
    return word.len >= s->typed.len && str_equal_fold((Str){word.ptr, s->typed.len}, s->typed);
}

static void offer(Search *s, Str word) {
    if (fits(s, word)) APPEND(s->arena, &s->choices, word);
}

static void offer_words(Search *s, const char *words) {
    for (size_t size; (size = strcspn(words, " ")); words += size + !!words[size])
        offer(s, (Str){words, size});
}

// A name with a control character is left out: it could drive the terminal.
static void offer_name(Search *s, Str name) {
    if (!fits(s, name)) return;
    for (size_t i = 0; i < name.len; i++) {
        if (iscntrl((unsigned char)name.ptr[i])) return;
    }
    bool is_plain = !s->bracketed && word_before(name, name.len).len == name.len &&
                    !isdigit((unsigned char)name.ptr[0]);
    APPEND(s->arena, &s->choices, is_plain ? name : shell_quote_name(s->arena, name));
}

static void offer_variables(Search *s, Str text) {
    for (size_t end = 1; end <= text.len; end++) {
        if (end < text.len && is_name_byte(text.ptr[end])) continue;
        Str word = word_before(text, end);
        if (word.ptr != s->typed.ptr) offer(s, word);
    }
}

enum { KIND, PARENT, NAME };

static Tuples catalog_names(Shell *shell) {
    Captured *names = &shell->names;
    if (names->columns.count) return names->rows;
    Str query =
        str_format(names->arena,
                   "SELECT 'place', '', name FROM sys.tarn_databases UNION ALL "
                   "SELECT 'place', '', name FROM %1$s.sys.schemas UNION ALL "
                   "SELECT 'object', schema_name, name FROM %1$s.sys.tarn_objects UNION ALL "
                   "SELECT 'column', o.name, c.name FROM %1$s.sys.tarn_columns c "
                   "JOIN %1$s.sys.tarn_objects o ON o.object_id = c.object_id",
                   str_to_c(names->arena, shell_quote_name(names->arena, shell_database(shell))));
    return shell_ask(shell, DIALECT_TSQL, query, names, &(Diag){0}) ? names->rows : (Tuples){0};
}

static bool mentions(Arena *arena, Str entry, Str name) {
    const char *text = str_to_c(arena, entry), *wanted = str_to_c(arena, name);
    for (const char *at = text; (at = strcasestr(at, wanted)); at++) {
        if ((at == text || !is_name_byte(at[-1])) && !is_name_byte(at[name.len])) return true;
    }
    return false;
}

// Those of the tables that the entry names, or of all if it names none yet.
static void offer_columns(Search *s, Tuples names, Str entry) {
    bool names_any = false, is_named = false;
    EACH (row, names) {
        if (str_is(row->items[KIND].text, "object"))
            names_any |= mentions(s->arena, entry, row->items[NAME].text);
    }
    Str table = STR("");
    EACH (row, names) {
        if (!str_is(row->items[KIND].text, "column")) continue;
        if (!str_equal(table, row->items[PARENT].text))
            is_named = mentions(s->arena, entry, row->items[PARENT].text);
        table = row->items[PARENT].text;
        if (is_named || !names_any) offer_name(s, row->items[NAME].text);
    }
}

static void offer_from_catalog(Shell *shell, Search *s, Str entry, size_t start) {
    bool is_qualified = start && entry.ptr[start - 1] == '.', in_schema = false;
    size_t end = start - is_qualified;
    while (end && strchr(is_qualified ? "]" : " \t\n", entry.ptr[end - 1])) end--;
    Str before = word_before(entry, end);
    bool wants_object =
        entry_is_dot_command(entry) ||
        (!is_qualified &&
         words_contain("FROM JOIN INTO TABLE UPDATE MERGE USE EXEC EXECUTE", before, true));
    Tuples names = catalog_names(shell);
    EACH (row, names) {
        if (str_is(row->items[KIND].text, "column")) continue;
        bool is_inside =
            is_qualified && before.len && str_equal_fold(row->items[PARENT].text, before);
        if (is_inside || !is_qualified) offer_name(s, row->items[NAME].text);
        in_schema |= is_inside;
    }
    if (wants_object || in_schema) return;
    offer_columns(s, names, entry);
    if (is_qualified || s->bracketed || !s->typed.len) return;
    offer_words(s, shared_words);
    offer_words(s, dialect_words[shell->dialect]);
}

static int by_text(const void *a, const void *b) {
    return str_compare(*(const Str *)a, *(const Str *)b);
}

static Strs sorted_once(Strs list) {
    if (list.count) qsort(list.items, list.count, sizeof *list.items, by_text);
    size_t kept = 0;
    EACH (item, list) {
        if (!kept || !str_equal(*item, list.items[kept - 1])) list.items[kept++] = *item;
    }
    list.count = kept;
    return list;
}

Completion shell_complete(Shell *shell, Arena *arena, Str entry, size_t cursor) {
    Search s = {.arena = arena, .typed = word_before(entry, cursor)};
    size_t start = cursor - s.typed.len;
    s.bracketed = start && entry.ptr[start - 1] == '[';
    start -= s.bracketed;
    if (start == 1 && entry.ptr[0] == '.') {
        for (const DotCommand *c = dot_commands; c->name; c++) offer(&s, str_from(c->name + 1));
    } else if (str_starts_with(s.typed, STR("@"))) {
        offer_variables(&s, entry);
        EACH (kept, shell->kept) {
            if (shell->dialect == DIALECT_USQL && kept->name.count)
                offer(&s, kept->name.items[0].text);
        }
    } else {
        offer_from_catalog(shell, &s, entry, start);
    }
    return (Completion){cursor - start, sorted_once(s.choices)};
}
