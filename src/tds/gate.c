#include "tds/gate.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>
#include <pthread.h>

#include "base/runtime.h"

enum { SUSPECT_FAILURES = 3, MEMORY_SECONDS = 60, MOST_PARTIES = 1024 };
// The longest wait is well within the 15 seconds that drivers give a login.
enum { LEAST_WAIT_MS = 1000, WAIT_MS_A_GUESS = 30, MOST_GUESSES = 300, FORGIVEN_A_SECOND = 1 };

typedef struct {
    uint8_t bytes[SHA256_DIGEST_LENGTH];
} Digest;

typedef struct {
    Address address;
    int failures;
    double last_failed;
    double guesses;  // That had not been forgiven by then.
    Digest last_guess;
} Party;

struct Gate {
    Accounts accounts;
    pthread_mutex_t lock;
    Party parties[MOST_PARTIES];
};

Gate *gate_open(Arena *arena, Accounts accounts) {
    return CLONE(arena, (Gate){accounts, .lock = PTHREAD_MUTEX_INITIALIZER});
}

// Digests have one length, so the time that comparing takes does not tell even the password's.
static Digest digest_of(Str secret) {
    Digest digest;
    if (!SHA256((const uint8_t *)secret.ptr, secret.len, digest.bytes))
        random_bytes(&digest, sizeof digest);
    return digest;
}

static bool same_digest(Digest a, Digest b) { return !CRYPTO_memcmp(&a, &b, sizeof a); }

// Where its failures are, or else the place that has been quiet the longest.
static Party *find_place(Gate *gate, Address from) {
    Party *place = gate->parties;
    for (Party *party = place; party < gate->parties + MOST_PARTIES; party++) {
        if (party->failures && address_same_party(party->address, from)) return party;
        if (party->last_failed < place->last_failed) place = party;
    }
    return place;
}

static Party party_now(const Party *place, Address from, double now) {
    Party party = address_same_party(place->address, from) ? *place : (Party){.address = from};
    double quiet_seconds = now - party.last_failed;
    party.guesses = MAX(party.guesses - quiet_seconds * FORGIVEN_A_SECOND, 0);
    if (quiet_seconds > MEMORY_SECONDS && !party.guesses) party.failures = 0;
    return party;
}

// A success clears nothing: it may be that of another program there.
static Verdict judge(Gate *gate, Address from, const Account *found, Digest guess) {
    double now = clock_seconds();
    Party *place = find_place(gate, from), party = party_now(place, from, now);
    if (found && party.failures < SUSPECT_FAILURES) return (Verdict){.account = found};
    Verdict verdict = {found, LEAST_WAIT_MS + (int)party.guesses * WAIT_MS_A_GUESS,
                       .unheard = party.guesses > MOST_GUESSES - 1 && !address_is_loopback(from)};
    if (verdict.unheard) verdict.account = NULL;
    if (found || verdict.unheard) return verdict;
    // A program that keeps trying an old password guesses nothing.
    double guesses = party.guesses + !same_digest(guess, party.last_guess);
    *place = (Party){from, MIN(party.failures + 1, SUSPECT_FAILURES), now,
                     MIN(guesses, MOST_GUESSES), guess};
    return verdict;
}

Verdict gate_check(Gate *gate, Address from, Str name, Str password) {
    const Account *found = NULL;
    Digest guess = digest_of(password);
    EACH (account, gate->accounts) {
        if (same_digest(guess, digest_of(account->password)) && str_equal_fold(name, account->name))
            found = account;
    }
    pthread_mutex_lock(&gate->lock);
    Verdict verdict = judge(gate, from, found, guess);
    pthread_mutex_unlock(&gate->lock);
    return verdict;
}
