#include "cli/shell/editor.h"

#include <histedit.h>
#include <locale.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "base/library.h"
#include "base/utf8.h"
#include "cli/terminal.h"

enum { HISTORY_ENTRIES = 2000, MOST_LISTED = 200 };

#define EDIT_FUNCTIONS(X) \
    X(el_init)            \
    X(el_end)             \
    X(el_set)             \
    X(el_get)             \
    X(el_gets)            \
    X(el_line)            \
    X(el_push)            \
    X(el_source)          \
    X(el_insertstr)       \
    X(el_deletestr)       \
    X(history_init)       \
    X(history_end)        \
    X(history)
static struct { EDIT_FUNCTIONS(FUNCTION_POINTER) } edit;
#define EDIT_SYMBOL(name) {#name, (void *)&edit.name},

struct LineEditor {
    EditorHooks hooks;
    EditLine *line;
    History *history;
    const char *history_path, *prompt;
    locale_t utf8;  // libedit decodes by the thread's locale.
    struct termios modes;
    enum { TYPING, ENTERED, ABANDONED } state;
};

static LineEditor *editor_of(EditLine *line) {
    LineEditor *editor;
    edit.el_get(line, EL_CLIENTDATA, &editor);
    return editor;
}

static const char *give_prompt(EditLine *line) { return editor_of(line)->prompt; }

// The text lasts until the next call of libedit.
static Str typed_text(EditLine *line, size_t *cursor) {
    const LineInfo *info = edit.el_line(line);
    *cursor = (size_t)(info->cursor - info->buffer);
    return (Str){info->buffer, (size_t)(info->lastchar - info->buffer)};
}

// Keys that no one presses, for libedit's own functions.
#define LINE_UP "\030\020"
#define LINE_DOWN "\030\016"
#define OLDER "\030\017"
#define NEWER "\030\014"
#define TO_END "\030\005"
#define ACCEPT "\030\001"

#define PASTE_START "\033[200~"
#define PASTE_END "\033[201~"

static void mark_pastes(bool marks) {
    if (!terminal_takes_escapes()) return;
    fputs(marks ? "\033[?2004h" : "\033[?2004l", stderr);
}

static unsigned char push_keys(EditLine *line, const char *keys) {
    edit.el_push(line, keys);
    return CC_NORM;
}

static unsigned char insert(EditLine *line, const char *text) {
    return edit.el_insertstr(line, text) ? CC_ERROR : CC_REFRESH;
}

static unsigned char on_new_line(EditLine *line, int key) {
    (void)key;
    return insert(line, "\n");
}

static unsigned char on_enter(EditLine *line, int key) {
    LineEditor *editor = editor_of(line);
    size_t cursor;
    if (!editor->hooks.is_complete(editor->hooks.context, typed_text(line, &cursor)))
        return on_new_line(line, key);
    editor->state = ENTERED;
    return push_keys(line, TO_END ACCEPT);
}

static unsigned char on_interrupt(EditLine *line, int key) {
    (void)key;
    editor_of(line)->state = ABANDONED;
    return push_keys(line, TO_END ACCEPT);
}

// The terminal marks a paste, which goes in whole: its line ends run nothing, and its other control
// characters are no keys. libedit reads one byte at a time, so it holds none of it.
static unsigned char on_paste(EditLine *line, int key) {
    (void)key;
    Builder text = {.arena = arena_open(NULL)}, kept = text;
    for (char byte; !str_ends_with(builder_str(&text), STR(PASTE_END));) {
        if (read(STDIN_FILENO, &byte, 1) != 1)
            builder_add(&text, STR(PASTE_END));
        else
            builder_char(&text, byte);
    }
    Str pasted = str_slice(builder_str(&text), 0, text.len - strlen(PASTE_END));
    for (size_t i = 0; i < pasted.len; i++) {
        char byte = pasted.ptr[i] == '\r' ? '\n' : pasted.ptr[i];
        if ((uint8_t)byte >= ' ' || byte == '\n' || byte == '\t') builder_char(&kept, byte);
    }
    unsigned char result = insert(line, str_to_c(text.arena, builder_str(&kept)));
    arena_close(text.arena);
    return result;
}

// The arrows move among an entry's lines, and past its first and last through the history.
static unsigned char on_up(EditLine *line, int key) {
    (void)key;
    size_t cursor;
    Str text = typed_text(line, &cursor);
    return push_keys(line, memchr(text.ptr, '\n', cursor) ? LINE_UP : OLDER);
}

static unsigned char on_down(EditLine *line, int key) {
    (void)key;
    size_t cursor;
    Str text = typed_text(line, &cursor);
    return push_keys(line, memchr(text.ptr + cursor, '\n', text.len - cursor) ? LINE_DOWN : NEWER);
}

static void list_choices(Strs choices) {
    size_t count = MIN(choices.count, MOST_LISTED), width = 0;
    for (size_t i = 0; i < count; i++) width = MAX(width, choices.items[i].len + 2);
    size_t across = MAX((size_t)terminal_columns() / MAX(width, 1), 1);
    for (size_t i = 0; i < count; i++)
        printf("%s%-*.*s", i % across ? "" : "\n", (int)width, STR_ARG(choices.items[i]));
    if (count < choices.count) printf("\n... and %zu more", choices.count - count);
    putchar('\n');
}

static Str common_start(Strs choices) {
    Str common = choices.items[0];
    EACH (choice, choices) {
        while (common.len > choice->len || !str_equal_fold(common, (Str){choice->ptr, common.len}))
            common.len = utf8_start(common, common.len - 1);
    }
    return common;
}

static unsigned char apply(EditLine *line, Arena *arena, Str before, Completion found) {
    if (!found.choices.count) return CC_ERROR;
    Str common = common_start(found.choices);
    if (found.choices.count > 1 && common.len <= found.typed) {
        list_choices(found.choices);
        return CC_REDISPLAY;
    }
    int characters = 0;
    for (size_t i = before.len - found.typed; i < before.len; i++)
        characters += utf8_start(before, i) == i;
    edit.el_deletestr(line, characters);
    return insert(line, str_to_c(arena, common));
}

// A tab that indents, or that comes in a paste, is only white space.
static unsigned char on_tab(EditLine *line, int key) {
    (void)key;
    LineEditor *editor = editor_of(line);
    size_t cursor, start;
    Str text = typed_text(line, &cursor);
    for (start = cursor; start && strchr(" \t", text.ptr[start - 1]);) start--;
    int waiting = 0;
    ioctl(STDIN_FILENO, FIONREAD, &waiting);
    if (waiting || !start || text.ptr[start - 1] == '\n') return insert(line, "\t");
    Arena *arena = arena_open(NULL);
    text = str_copy(arena, text);
    unsigned char result =
        apply(line, arena, (Str){text.ptr, cursor},
              editor->hooks.complete(editor->hooks.context, arena, text, cursor));
    arena_close(arena);
    return result;
}

static void bind_keys(EditLine *line) {
    static const struct {
        const char *name;
        unsigned char (*function)(EditLine *line, int key);  // Null for one of libedit's.
        const char *keys[4];
    } bindings[] = {
        {"tarn-enter", on_enter, {"\r", "\n"}},
        {"tarn-new-line", on_new_line, {"\033\r", "\033\n"}},
        {"tarn-interrupt", on_interrupt, {"^C"}},
        {"tarn-up", on_up, {"\033[A", "\033OA"}},
        {"tarn-down", on_down, {"\033[B", "\033OB"}},
        {"tarn-complete", on_tab, {"\t"}},
        {"tarn-paste", on_paste, {PASTE_START}},
        {"ed-prev-line", NULL, {LINE_UP}},
        {"ed-next-line", NULL, {LINE_DOWN}},
        {"ed-prev-history", NULL, {OLDER}},
        {"ed-next-history", NULL, {NEWER}},
        {"ed-move-to-end", NULL, {TO_END, "\033[4~"}},
        {"ed-move-to-beg", NULL, {"\033[1~"}},
        {"ed-newline", NULL, {ACCEPT}},
        {"ed-delete-next-char", NULL, {"\033[3~"}},
        {"ed-delete-prev-word", NULL, {"^W"}},
        {"ed-prev-word", NULL, {"\033[1;5D"}},
        {"em-next-word", NULL, {"\033[1;5C"}},
        {"em-inc-search-prev", NULL, {"^R"}},
    };
    for (size_t i = 0; i < COUNT_OF(bindings); i++) {
        if (bindings[i].function)
            edit.el_set(line, EL_ADDFN, bindings[i].name, bindings[i].name, bindings[i].function);
        for (const char *const *key = bindings[i].keys; *key; key++)
            edit.el_set(line, EL_BIND, *key, bindings[i].name, NULL);
    }
    edit.el_set(line, EL_SETTY, "-d", "-intr", NULL);  // While typing, Ctrl-C is a key.
}

static void close_editor(void *argument) {
    LineEditor *editor = argument;
    edit.el_end(editor->line);
    edit.history_end(editor->history);
    freelocale(editor->utf8);
}

bool line_editor_open(Arena *arena, EditorHooks hooks, const char *history_path, LineEditor **out,
                      Diag *diag) {
    TRY(library_load("libedit.so.2", "libedit2", (const Symbol[]){EDIT_FUNCTIONS(EDIT_SYMBOL){0}},
                     diag));
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    if (!utf8) return FAIL(diag, E_UNSUPPORTED, NOWHERE, "cannot load the locale C.UTF-8");
    LineEditor *e = *out =
        CLONE(arena, (LineEditor){hooks, .history_path = history_path, .utf8 = utf8});
    tcgetattr(STDIN_FILENO, &e->modes);
    locale_t outer = uselocale(utf8);
    e->line = edit.el_init("tarn", stdin, stdout, stderr);
    e->history = edit.history_init();
    arena_defer(arena, close_editor, e);
    HistEvent event;
    edit.history(e->history, &event, H_SETSIZE, HISTORY_ENTRIES);
    edit.history(e->history, &event, H_SETUNIQUE, 1);
    if (history_path) edit.history(e->history, &event, H_LOAD, history_path);
    edit.el_set(e->line, EL_CLIENTDATA, e);
    edit.el_set(e->line, EL_EDITOR, "emacs");
    edit.el_set(e->line, EL_SIGNAL, 1);
    edit.el_set(e->line, EL_PROMPT, give_prompt);
    edit.el_set(e->line, EL_HIST, edit.history, e->history);
    bind_keys(e->line);
    edit.el_source(e->line, NULL);
    uselocale(outer);
    return true;
}

bool line_editor_read(LineEditor *editor, const char *prompt, Str *out) {
    editor->prompt = prompt;
    editor->state = TYPING;
    locale_t outer = uselocale(editor->utf8);
    int size;
    mark_pastes(true);
    const char *text = edit.el_gets(editor->line, &size);
    mark_pastes(false);
    uselocale(outer);
    *out = text && editor->state == ENTERED ? str_from(text) : STR("");
    if (!text) putchar('\n');
    return text;
}

void line_editor_remember(LineEditor *editor, const char *entry) {
    locale_t outer = uselocale(editor->utf8);
    HistEvent event;
    // Another shell may have added to the file.
    if (editor->history_path && !access(editor->history_path, R_OK)) {
        edit.history(editor->history, &event, H_CLEAR);
        edit.history(editor->history, &event, H_LOAD, editor->history_path);
    }
    edit.history(editor->history, &event, H_ENTER, entry);
    if (editor->history_path) edit.history(editor->history, &event, H_SAVE, editor->history_path);
    uselocale(outer);
}

void line_editor_restore_terminal(const LineEditor *editor) {
    mark_pastes(false);
    tcsetattr(STDIN_FILENO, TCSANOW, &editor->modes);
}
