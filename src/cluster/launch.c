#include "cluster/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

#include "cluster/code.h"
#include "cluster/link.h"

enum { POLL_MS = 10, OPEN_FOLDERS = 8, LINE_BYTES = 1024 };

typedef LIST(const char *) Words;

static char *joined(Arena *arena, const char *folder, const char *name) {
    return (char *)str_to_c(arena, str_format(arena, "%s/%s", folder, name));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

// A driver that is running waits for the lock, and so also learns of a kill.
static void release(Launch *launch) {
    if (launch->lock >= 0) close(launch->lock);
    launch->lock = -1;
    if (launch->process && !launch->is_ready) kill(-launch->process, SIGTERM);
}

static void clean_up(void *argument) {
    Launch *launch = argument;
    release(launch);
    nftw(launch->folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    if (launch->log_path && !launch->keeps_log) unlink(launch->log_path);
}

void launch_stop(Launch *launch) {
    release(launch);
    if (launch->process) waitpid(launch->process, NULL, 0);
    launch->process = 0;
}

static bool add_users_arguments(Arena *arena, Words *words, Diag *diag) {
    wordexp_t split;
    if (wordexp(getenv("TARN_SPARK_ARGS") ?: "", &split, WRDE_NOCMD)) {
        diag_set(diag, E_USAGE, NOWHERE, "cannot split TARN_SPARK_ARGS into words");
        diag_hint(diag, "It is read as a shell reads it, so quote ( ) { } < > | & and ;.");
        return false;
    }
    for (size_t i = 0; i < split.we_wordc; i++)
        APPEND(arena, words, str_to_c(arena, str_from(split.we_wordv[i])));
    wordfree(&split);
    for (size_t i = 1; i < words->count; i++) {
        Str word = str_from(words->items[i]);
        if (str_is(word, "--deploy-mode=cluster") ||
            str_is(word, "spark.submit.deployMode=cluster") ||
            (str_is(word, "cluster") && !strcmp(words->items[i - 1], "--deploy-mode"))) {
            diag_set(diag, E_USAGE, NOWHERE, "TARN_SPARK_ARGS asks for Spark's cluster mode");
            diag_hint(diag,
                      "The driver runs beside tarn, which plans and commits. Use client mode.");
            return false;
        }
    }
    return true;
}

static bool make_command(Arena *arena, const Launch *launch, Words *words, Diag *diag) {
    const char *home = getenv("SPARK_HOME");
    APPEND(arena, words, home && *home ? joined(arena, home, "bin/spark-submit") : "spark-submit");
    TRY(add_users_arguments(arena, words, diag));
    const char *own[] = {"--deploy-mode",
                         "client",
                         joined(arena, launch->folder, "main.py"),
                         str_to_c(arena, code_release(arena)),
                         launch->log_path,
                         launch->socket_path,
                         NULL};
    for (size_t i = 0; i < COUNT_OF(own); i++) APPEND(arena, words, own[i]);
    return true;
}

// In a session of its own, so that Ctrl-C reaches only tarn, which then cancels the job.
static bool spawn(Launch *launch, Words words, int log, Diag *diag) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, log, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, log, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    int error = posix_spawnp(&launch->process, words.items[0], &files, &attributes,
                             (char *const *)words.items, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (!error) return true;
    launch->process = 0;
    diag_set(diag, E_USAGE, NOWHERE, "cannot run %s: %s", words.items[0], strerror(error));
    diag_hint(diag, "Set SPARK_HOME to Spark's folder, or put its spark-submit on the PATH.");
    return false;
}

static bool cannot_make(const char *path, Diag *diag) {
    return FAIL(diag, E_STORAGE, NOWHERE, "cannot create %s: %s", path, strerror(errno));
}

static bool start(Arena *arena, Launch *launch, Diag *diag) {
    const char *chosen = getenv("TMPDIR");  // Results wait there, and /tmp is often memory.
    char *folder =
        joined(arena, chosen && *chosen == '/' ? chosen : "/var/tmp", "tarn-spark-XXXXXX");
    if (!mkdtemp(folder)) return cannot_make(folder, diag);
    launch->folder = folder;
    launch->lock = open(folder, O_RDONLY | O_CLOEXEC);
    arena_defer(arena, clean_up, launch);
    if (launch->lock < 0 || flock(launch->lock, LOCK_EX)) return cannot_make(folder, diag);
    if (!launch->socket_path) launch->socket_path = joined(arena, folder, "socket");
    TRY(code_write(arena, folder, diag));
    const char *log_path = str_to_c(arena, str_format(arena, "%s.log", folder));
    int log = open(log_path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0600);
    if (log < 0) return cannot_make(log_path, diag);
    launch->log_path = log_path;
    Words words = {0};
    bool ok = make_command(arena, launch, &words, diag) && spawn(launch, words, log, diag);
    close(log);
    return ok;
}

// The log's first error, or else its last line.
static void read_last_words(const char *log_path, char words[LINE_BYTES]) {
    FILE *log = fopen(log_path, "re");
    char line[LINE_BYTES];
    while (log && fgets(line, sizeof line, log)) {
        if (strchr(" \t\n", line[0])) continue;
        line[strcspn(line, "\n")] = 0;
        memcpy(words, line, sizeof line);
        if (strstr(line, " ERROR ") || strstr(line, "Error: ") || strstr(line, "Exception: "))
            break;
    }
    if (log) fclose(log);
}

bool launch_check(Launch *launch, Runtime *runtime, Diag *diag) {
    poll(NULL, 0, POLL_MS);
    TRY(runtime_check(runtime, diag));
    if (launch->process && !waitpid(launch->process, NULL, WNOHANG)) return true;
    launch->process = 0;
    launch->keeps_log = true;
    char words[LINE_BYTES] = "it gave no reason";
    read_last_words(launch->log_path, words);
    diag_set(diag, E_INTERNAL, NOWHERE, "%s: %s",
             launch->is_ready ? "the Spark driver has stopped" : "Spark did not start", words);
    diag_hint(diag, "Spark's log is %s.", launch->log_path);
    return false;
}

bool launch_driver(Arena *arena, Runtime *runtime, const char *socket_path, Launch **out,
                   Diag *diag) {
    Launch *launch = CLONE(arena, (Launch){.socket_path = socket_path});
    TRY(start(arena, launch, diag));
    while (!launch->is_ready) {
        TRY(launch_check(launch, runtime, diag));
        int socket = connect_privately(launch->socket_path);
        launch->is_ready = socket >= 0;
        if (launch->is_ready) close(socket);
    }
    *out = launch;
    return true;
}
