#include "cli/terminal.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
    pthread_mutex_t lock;
    int holds;
    bool shown;
} status = {.lock = PTHREAD_MUTEX_INITIALIZER};

// The program at a pipe's other end, such as a pager, may be drawing on the terminal.
bool terminal_is_watched(void) {
    struct stat out;
    return isatty(STDERR_FILENO) && !fstat(STDOUT_FILENO, &out) && !S_ISFIFO(out.st_mode) &&
           !S_ISSOCK(out.st_mode);
}

bool terminal_takes_escapes(void) {
    const char *kind = getenv("TERM");
    return kind && strcmp(kind, "dumb") != 0 && terminal_is_watched();
}

bool terminal_is_lively(void) {
    const char *no_color = getenv("NO_COLOR");
    return !(no_color && *no_color) && terminal_takes_escapes();
}

int terminal_columns(void) {
    struct winsize size;
    return !ioctl(STDERR_FILENO, TIOCGWINSZ, &size) && size.ws_col ? size.ws_col : 80;
}

const char *terminal_style(Style style) {
    static const char *const escapes[] = {
        [STYLE_PLAIN] = "\033[0m",    [STYLE_BOLD] = "\033[1m",       [STYLE_FAINT] = "\033[2m",
        [STYLE_ERROR] = "\033[1;31m", [STYLE_WARNING] = "\033[1;33m", [STYLE_GOOD] = "\033[32m"};
    return terminal_is_lively() ? escapes[style] : "";
}

static void draw(Str line) {
    if (status.shown || line.len) fprintf(stderr, "\r%.*s\033[K", STR_ARG(line));
    status.shown = line.len;
}

void terminal_set_status(Str line) {
    pthread_mutex_lock(&status.lock);
    bool in_foreground = tcgetpgrp(STDERR_FILENO) == getpgrp();
    if (!status.holds && in_foreground) draw(line);
    pthread_mutex_unlock(&status.lock);
}

void terminal_hold(void) {
    pthread_mutex_lock(&status.lock);
    status.holds++;
    draw(STR(""));
    pthread_mutex_unlock(&status.lock);
}

void terminal_release(void) {
    pthread_mutex_lock(&status.lock);
    status.holds--;
    pthread_mutex_unlock(&status.lock);
}
