// What a flood of wrong passwords gains, and what it costs others.
#include "tds/gate.h"

#include <arpa/inet.h>

#include "sandbox.h"

enum { FLOOD = 2000, LONGEST_WAIT_MS = 10000 };

static Address address_of(const char *text) {
    Address address = {0};
    assert_int_equal(inet_pton(AF_INET6, text, &address.host), 1);
    return address;
}

static Gate *open_gate(Arena *arena) {
    Accounts accounts = {0};
    APPEND(arena, &accounts, (Account){.name = STR("sa"), .password = STR("right")});
    return gate_open(arena, accounts);
}

// Gives how many were heard.
static int flood(Arena *arena, Gate *gate, const char *from, int different) {
    int heard = 0;
    for (int i = 0; i < FLOOD; i++) {
        Str password = str_format(arena, "wrong %d", i % different);
        Verdict verdict = gate_check(gate, address_of(from), STR("sa"), password);
        assert_null(verdict.account);
        assert_in_range(verdict.wait_ms, 1000, LONGEST_WAIT_MS);
        heard += !verdict.unheard;
    }
    return heard;
}

static Verdict log_in(Gate *gate, const char *from) {
    return gate_check(gate, address_of(from), STR("sa"), STR("right"));
}

static void test_a_flood_stops_only_its_own_network(void **state) {
    (void)state;
    Arena *arena = arena_open(NULL);
    Gate *gate = open_gate(arena);
    assert_in_range(flood(arena, gate, "2001:db8::1", FLOOD), 300, 400);
    Verdict other = log_in(gate, "2001:db8:1::1");
    assert_true(other.account && !other.wait_ms);
    arena_close(arena);
}

static void test_an_old_password_and_this_machine_lock_nobody_out(void **state) {
    (void)state;
    Arena *arena = arena_open(NULL);
    Gate *gate = open_gate(arena);
    assert_int_equal(flood(arena, gate, "2001:db8::1", 1), FLOOD);
    assert_non_null(log_in(gate, "2001:db8::1").account);
    assert_int_equal(flood(arena, gate, "::1", FLOOD), FLOOD);
    Verdict local = log_in(gate, "::1");
    assert_true(local.account && local.wait_ms > LONGEST_WAIT_MS / 2);
    arena_close(arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_flood_stops_only_its_own_network),
        cmocka_unit_test(test_an_old_password_and_this_machine_lock_nobody_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
