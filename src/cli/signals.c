#include "cli/signals.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct {
    OnStopSignal *handle;
    void *context;
    sigset_t signals;
    pthread_t thread;
    atomic_bool closing;
} Listener;

static void *await_signals(void *argument) {
    Listener *listener = argument;
    int received;
    while (!sigwait(&listener->signals, &received) && !listener->closing) {
        if (!listener->handle(listener->context, received)) _Exit(128 + received);
    }
    return NULL;
}

static void stop_listening(void *argument) {
    Listener *listener = argument;
    listener->closing = true;
    pthread_kill(listener->thread, SIGINT);
    pthread_join(listener->thread, NULL);
}

bool signals_listen(Arena *arena, OnStopSignal *handle, void *context, Diag *diag) {
    Listener *listener = CLONE(arena, (Listener){.handle = handle, .context = context});
    sigemptyset(&listener->signals);
    sigaddset(&listener->signals, SIGINT);
    sigaddset(&listener->signals, SIGTERM);
    struct sigaction hang_up;  // Under nohup it is ignored, and stays so.
    if (!sigaction(SIGHUP, NULL, &hang_up) && hang_up.sa_handler != SIG_IGN)
        sigaddset(&listener->signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &listener->signals, NULL);
    if (pthread_create(&listener->thread, NULL, await_signals, listener))
        return FAIL(diag, E_MEMORY, NOWHERE, "cannot start a thread");
    arena_defer(arena, stop_listening, listener);
    return true;
}
