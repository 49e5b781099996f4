// A temporary folder for one test, as a cmocka fixture. Names are relative to it.
#pragma once

// clang-format off
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
// clang-format on

#include "store/store.h"

typedef struct {
    Arena *arena;
    Str folder;
    Diag diag;
} Sandbox;

int sandbox_open(void **state);
int sandbox_close(void **state);
#define SANDBOX_TEST(test) cmocka_unit_test_setup_teardown(test, sandbox_open, sandbox_close)

const char *sandbox_name(Sandbox *box, const char *relative);
void sandbox_empty(Sandbox *box);
void sandbox_write(Sandbox *box, const char *relative, const char *text);  // Makes its folders.
const char *sandbox_read(Sandbox *box, const char *relative);              // "" if it is missing.
// How many files and folders have `part` in their relative names.
int sandbox_count(Sandbox *box, const char *part);
// The lake is "lake", and `mount_prefix`, unless it is null, leads to "mounted".
Store *sandbox_store(Sandbox *box, Arena *arena, const char *mount_prefix);

#define assert_succeeds(box, call)                                   \
    do {                                                             \
        if (!(call)) fail_msg("%s: %s", #call, (box)->diag.message); \
    } while (0)
#define assert_fails(box, call, error, words)                       \
    do {                                                            \
        assert_false(call);                                         \
        if (!strstr((box)->diag.message, words))                    \
            fail_msg("no '%s' in: %s", words, (box)->diag.message); \
        assert_int_equal((box)->diag.code, error);                  \
    } while (0)
