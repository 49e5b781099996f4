// Checks passwords, and slows down whoever guesses. Any thread may call it.
// Invariants:
//   1. Once a party has failed a few times, a right password waits as long as a wrong one, so
//      hanging up early tells it nothing.
//   2. Nobody waits or is refused for another party's failures.
//   3. Waits overlap, so they cannot stop a flood. Another machine that has used up its guesses is
//      heard only as fast as they are forgiven. This machine is always heard.
#pragma once

#include "base/str.h"
#include "tds/address.h"

typedef struct {
    Str name, password;
    bool read_only;
} Account;
typedef LIST(Account) Accounts;

typedef struct Gate Gate;

Gate *gate_open(Arena *arena, Accounts accounts);

typedef struct {
    const Account *account;  // Or null. The client must not learn which before the wait is over.
    int wait_ms;
    bool unheard;  // It is refused whatever its password.
} Verdict;
Verdict gate_check(Gate *gate, Address from, Str name, Str password);
