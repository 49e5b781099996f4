#include "tds/gate.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>
#include <pthread.h>

#include "base/runtime.h"

enum { WAIT_MS = 1000, SUSPECT_FAILURES = 3, MEMORY_SECONDS = 60, MOST_PARTIES = 1024 };

typedef struct {
    Address address;
    int failures;
    double last_failed;
} Party;

struct Gate {
    Accounts accounts;
    pthread_mutex_t lock;
    Party parties[MOST_PARTIES];
};

Gate *gate_open(Arena *arena, Accounts accounts) {
    return CLONE(arena, (Gate){accounts, .lock = PTHREAD_MUTEX_INITIALIZER});
}

// Digests have one length, so the time taken does not tell even that of the password.
static bool same_secret(Str a, Str b) {
    uint8_t digests[2][SHA256_DIGEST_LENGTH];
    return SHA256((const uint8_t *)a.ptr, a.len, digests[0]) &&
           SHA256((const uint8_t *)b.ptr, b.len, digests[1]) &&
           !CRYPTO_memcmp(digests[0], digests[1], SHA256_DIGEST_LENGTH);
}

// How often the party has failed lately, before this. A success clears nothing: it may be that of
// another program there.
static int note_attempt(Gate *gate, Address from, bool failed) {
    double now = clock_seconds();
    Party *place = gate->parties;
    for (Party *party = place; party < gate->parties + MOST_PARTIES; party++) {
        if (party->failures && now - party->last_failed < MEMORY_SECONDS &&
            address_same_party(party->address, from)) {
            int failures = party->failures;
            if (failed) *party = (Party){from, MIN(failures + 1, SUSPECT_FAILURES), now};
            return failures;
        }
        if (party->last_failed < place->last_failed) place = party;
    }
    if (failed) *place = (Party){from, 1, now};
    return 0;
}

const Account *gate_check(Gate *gate, Address from, Str name, Str password, int *wait_ms) {
    const Account *found = NULL;
    EACH (account, gate->accounts) {
        if (same_secret(password, account->password) && str_equal_fold(name, account->name))
            found = account;
    }
    pthread_mutex_lock(&gate->lock);
    int failures = note_attempt(gate, from, !found);
    pthread_mutex_unlock(&gate->lock);
    *wait_ms = found && failures < SUSPECT_FAILURES ? 0 : WAIT_MS;
    return found;
}
