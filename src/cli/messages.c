#include "cli/messages.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>
#include <utf8proc.h>

#include "base/utf8.h"
#include "cli/terminal.h"
#include "tsql/parse/secrets.h"

// Of a long line, only this much is shown on each side of the caret.
enum { CONTEXT_BYTES = 70 };

// Prints the text with control characters as blanks, but for those in `kept`. Gives its width.
static int print_keeping(Str text, const char *kept) {
    Builder out = {.arena = arena_open(NULL)};
    int width = 0;
    while (text.len) {
        int32_t point;
        ssize_t size = utf8proc_iterate((const uint8_t *)text.ptr, (ssize_t)text.len, &point);
        bool is_plain = size > 0 && (utf8proc_category(point) != UTF8PROC_CATEGORY_CC ||
                                     (point && strchr(kept, point)));
        size = MAX(size, 1);
        builder_add(&out, is_plain ? str_slice(text, 0, (size_t)size) : STR(" "));
        width += is_plain ? utf8proc_charwidth(point) : 1;
        text = str_slice(text, (size_t)size, text.len);
    }
    fprintf(stderr, "%.*s", STR_ARG(builder_str(&out)));
    arena_close(out.arena);
    return width;
}

static int print_plain(Str text) { return print_keeping(text, ""); }
static void print_lines(Str text) { print_keeping(text, "\n\t"); }

static void print_excerpt(Location at) {
    size_t from = utf8_start(at.text, at.offset > CONTEXT_BYTES ? at.offset - CONTEXT_BYTES : 0);
    size_t to = utf8_start(at.text, at.offset + CONTEXT_BYTES);
    int margin = fprintf(stderr, "%5d |", at.line);
    int indent =
        fprintf(stderr, from ? " ..." : " ") + print_plain(str_slice(at.text, from, at.offset));
    print_plain(str_slice(at.text, at.offset, to));
    fprintf(stderr, "%s\n%*s%*s%s^%s\n", to < at.text.len ? "..." : "", margin, "|", indent, "",
            terminal_style(STYLE_ERROR), terminal_style(STYLE_PLAIN));
}

void print_error(const Diag *diag, bool numbered) {
    Arena *arena = arena_open(NULL);
    Location at = tsql_locate_publicly(arena, diag->pos);
    terminal_hold();
    if (diag->pos.script) {
        print_plain(at.file);
        fprintf(stderr, ":%d:%d: ", at.line, at.column);
    } else {
        fputs("tarn: ", stderr);
    }
    fprintf(stderr, "%serror", terminal_style(STYLE_ERROR));
    if (numbered && diag->number) fprintf(stderr, " %d", diag->number);
    fprintf(stderr, ":%s ", terminal_style(STYLE_PLAIN));
    print_plain(str_from(diag->message));
    fputc('\n', stderr);
    if (diag->pos.script) print_excerpt(at);
    print_lines(str_from(diag->trail));
    if (*diag->hint) {
        fprintf(stderr, "%shint:%s ", terminal_style(STYLE_BOLD), terminal_style(STYLE_PLAIN));
        print_lines(str_format(arena, "%s\n", diag->hint));
    }
    terminal_release();
    arena_close(arena);
}

void print_warning(const char *message) {
    terminal_hold();
    flockfile(stderr);  // Any thread may warn.
    fprintf(stderr, "tarn: %swarning:%s ", terminal_style(STYLE_WARNING),
            terminal_style(STYLE_PLAIN));
    print_lines(str_from(message));
    fputc('\n', stderr);
    funlockfile(stderr);
    terminal_release();
}

void print_note(Str message) {
    terminal_hold();
    fflush(stdout);
    if (isatty(STDERR_FILENO)) {
        print_lines(message);
        message.len = 0;
    }
    fprintf(stderr, "%.*s\n", STR_ARG(message));
    terminal_release();
}

void print_message(void *context, const Message *message) {
    (void)context;
    print_note(message->text);
}

bool print_output(Str text, Diag *diag) {
    return (fwrite(text.ptr, 1, text.len, stdout) == text.len && !fflush(stdout)) ||
           FAIL(diag, errno == EPIPE ? E_READER_LEFT : E_STORAGE, NOWHERE,
                "cannot print the output: %s", strerror(errno));
}
