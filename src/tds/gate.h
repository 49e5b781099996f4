// Checks passwords, and slows down whoever guesses. Any thread may call it.
// Invariants:
//   1. Once a party has failed a few times, a right password waits as long as a wrong one, so
//      hanging up early tells it nothing.
//   2. Waits are short and overlap, and nobody is refused for another's failures.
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
// The account, or null. The client must not learn which before `*wait_ms` have passed.
const Account *gate_check(Gate *gate, Address from, Str name, Str password, int *wait_ms);
