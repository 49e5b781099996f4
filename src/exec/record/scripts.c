// The scripts' text in a record, and the lines that its jobs, stages and errors name.
#include "base/utf8.h"
#include "bind/modules/modules.h"
#include "exec/record/internal.h"
#include "tsql/parse/secrets.h"

enum { MOST_TEXT_BYTES = 1 << 20, MOST_SCRIPTS = 1000, LONGEST_TITLE_BYTES = 80 };

static Str public_start(Arena *arena, Str text, size_t most_bytes) {
    return tsql_hide_secrets(arena, str_slice(text, 0, utf8_start(text, most_bytes)),
                             SECRETS_LIKELY);
}

static void add_text(Record *record, Str name, Str text, int first_line, bool is_tsql) {
    Contents *all = &record->contents;
    if (json_array_size(all->scripts) == MOST_SCRIPTS) return;
    Arena *arena = arena_open(NULL);
    Str shown = public_start(arena, text, MOST_TEXT_BYTES - all->text_bytes);
    json_t *script =
        json_pack("{so* ss si so*}", "name", json_of_str(name), "dialect",
                  is_tsql ? "tsql" : "usql", "first_line", first_line, "text", json_of_str(shown));
    if (shown.len < text.len) json_object_set_new(script, "cut", json_true());
    json_array_append_new(all->scripts, script);
    all->text_bytes += shown.len;
    arena_close(arena);
}

void add_script(Record *record, const Script *script, bool is_tsql) {
    record->contents.current_script = json_array_size(record->contents.scripts);
    add_text(record, script->name, script->text, 1, is_tsql);
}

// The script that is running, or else the latest part of an included one that starts by `line`.
// Null if the record has neither.
static json_t *find_script(const Contents *all, Str name, int line, size_t *index) {
    *index = all->current_script;
    json_t *script = json_array_get(all->scripts, *index);
    if (script && str_equal(json_get_str(script, "name"), name)) return script;
    for (*index = json_array_size(all->scripts); (*index)--;) {
        script = json_array_get(all->scripts, *index);
        if (str_equal(json_get_str(script, "name"), name) &&
            json_get_integer(script, "first_line") <= line)
            return script;
    }
    return NULL;
}

static void put_script(const Record *record, json_t *object, Str name, int line) {
    size_t index;
    json_set_text(object, "script", name);
    if (find_script(&record->contents, name, line, &index))
        json_set_count(object, "script_index", index);
    json_set_count(object, "line", (uint64_t)line);
}

// What `:r` brought in is known only as a part of a batch.
void put_place(Record *record, json_t *object, Pos pos) {
    size_t end, index;
    Origin origin = pos_origin(pos, &end);
    json_t *script = find_script(&record->contents, origin.name, origin.line, &index);
    if (!script || (index != record->contents.current_script &&
                    json_get_integer(script, "first_line") != origin.line))
        add_text(record, origin.name, str_slice(pos.script->text, origin.offset, end), origin.line,
                 true);
    put_script(record, object, origin.name, pos_line(pos));
}

static bool is_in_own_text(const Work *work, Pos pos) {
    size_t end;
    return pos.script == work->pos.script &&
           pos_origin(pos, &end).offset == pos_origin(work->pos, &end).offset;
}

int job_line(Work *work, const Job *job, Pos pos) {
    for (const Inlined *use; job && pos.script != work->pos.script && (use = inlined_at(job, pos));)
        pos = use->call;
    if (!is_in_own_text(work, pos)) pos = work->pos;
    return pos.script ? pos_line(pos) : 0;
}

// Messages put values in double quotes, and a value may hold one itself.
static void hide_values(char *text) {
    char *first = strchr(text, '"'), *last = strrchr(text, '"');
    if (!first) return;
    if (last == first) last += strlen(last);
    memset(first + 1, '*', (size_t)(last - first - 1));
}

json_t *error_json(const Record *record, const Diag *diag) {
    json_t *error = json_object();
    Diag shown = *diag;
    if (record->contents.has_parameters) {
        hide_values(shown.message);
        hide_values(shown.hint);
    }
    json_set_text(error, "message", str_from(shown.message));
    json_set_text(error, "hint", str_from(shown.hint));
    if (diag->number) json_set_count(error, "number", (uint64_t)diag->number);
    if (!diag->pos.script) return error;
    Location at = pos_locate(diag->pos);
    put_script(record, error, at.file, at.line);
    json_set_count(error, "column", (uint64_t)at.column);
    return error;
}

// A line that stops short, as after SELECT or a bracket, is followed by the next.
static bool stops_short(Str title) {
    return !memchr(title.ptr, ' ', title.len) || strchr("(,", title.ptr[title.len - 1]);
}

Str statement_title(Arena *arena, Pos pos) {
    Str rest = str_slice(pos.script->text, pos.offset, pos.script->text.len);
    Str start = public_start(arena, rest, (size_t)4 * LONGEST_TITLE_BYTES);
    Builder title = {.arena = arena};
    size_t last_word = 0;
    bool after_space = false;
    for (size_t i = 0; i < start.len && start.ptr[i] != ';'; i++) {
        char byte = start.ptr[i];
        if (strchr("\r\n", byte) && title.len && !stops_short(builder_str(&title))) break;
        if (strchr(" \t\r\n", byte)) {
            after_space = true;
            continue;
        }
        if (after_space) {
            last_word = title.len;
            builder_char(&title, ' ');
        }
        after_space = false;
        builder_char(&title, byte);
        if (title.len <= LONGEST_TITLE_BYTES) continue;
        title.len = last_word ?: utf8_start(builder_str(&title), LONGEST_TITLE_BYTES);
        builder_add(&title, STR(" ..."));
        break;
    }
    return builder_str(&title);
}
