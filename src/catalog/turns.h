// A job that has lost a conflict runs again in its turn: it locks the folders of the tables that it
// changes, and other jobs' commits to them wait until it has ended.
// Invariants:
//   1. Turns only keep jobs from starving. The commit finds every conflict without them.
//   2. Tables are locked in the order of their folders, and before the journal.
#pragma once

#include "catalog/catalog.h"

// The folders of the stored tables that the transaction has set out to change, in order.
Strs turns_needed(const Transaction *t, Arena *arena);
// Waits for each that exists, which `arena` then holds. This comes before the transaction begins.
MUST_USE bool turns_take(Store *store, Runtime *runtime, Strs folders, Arena *arena, Diag *diag);
// Hands over the arena that holds them, which then closes with the transaction.
void transaction_hold_turns(Transaction *t, Arena *turns);

// Takes the journal's exclusive lock, which `arena` then holds, without overtaking a job that has
// the turn of one of the transaction's tables.
MUST_USE bool turns_lock_journal(Transaction *t, Arena *arena, Diag *diag);
