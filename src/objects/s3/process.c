// Keys from a program of the user's. What it prints is never shown.
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "objects/markup.h"
#include "objects/s3/aws.h"

enum { STEP_BYTES = 4096, MOST_BYTES = 1 << 20, POLL_MS = 50 };

// Gives 0 or an error's number.
static int spawn(const char *command, int output, pid_t *child) {
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t none;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    // tarn's threads block Ctrl-C.
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    char *arguments[] = {"sh", "-c", (char *)command, NULL};
    int error = posix_spawn(child, "/bin/sh", &files, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

// Gives whether the output ended.
static bool collect(Runtime *runtime, int input, Builder *out) {
    while (!runtime->cancelled && out->len < MOST_BYTES) {
        if (poll(&(struct pollfd){.fd = input, .events = POLLIN}, 1, POLL_MS) <= 0) continue;
        ssize_t size = read(input, builder_reserve(out, STEP_BYTES), STEP_BYTES);
        if (size <= 0) return true;
        out->len += (size_t)size;
    }
    return false;
}

static bool run(Runtime *runtime, const char *command, Builder *out, Diag *diag) {
    int ends[2], status = 0;
    pid_t child;
    if (pipe2(ends, O_CLOEXEC)) return FAIL(diag, E_STORAGE, NOWHERE, "cannot make a pipe: %m");
    int error = spawn(command, ends[1], &child);
    close(ends[1]);
    if (!error && !collect(runtime, ends[0], out)) kill(child, SIGKILL);
    close(ends[0]);
    if (error)
        return FAIL(diag, E_STORAGE, NOWHERE, "cannot run credential_process: %s", strerror(error));
    waitpid(child, &status, 0);
    if (!status) return true;
    return runtime_check(runtime, diag) &&
           FAIL(diag, E_STORAGE, NOWHERE, "the AWS profile's credential_process ended with %s %d",
                WIFEXITED(status) ? "status" : "signal",
                WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
}

bool aws_run_process(Runtime *runtime, Str command, Arena *arena, Credential *out, Diag *diag) {
    Builder printed = {.arena = arena};
    TRY(run(runtime, str_to_c(arena, command), &printed, diag));
    Str json = builder_str(&printed);
    *out = (Credential){member_text(arena, json, "AccessKeyId"),
                        member_text(arena, json, "SecretAccessKey"),
                        member_text(arena, json, "SessionToken"),
                        text_iso_seconds(member_text(arena, json, "Expiration"))};
    if (str_is(member_text(arena, json, "Version"), "1") && out->id.len && out->secret.len)
        return true;
    return FAIL(diag, E_STORAGE, NOWHERE,
                "the AWS profile's credential_process did not print a JSON object with Version 1, "
                "AccessKeyId and SecretAccessKey");
}
