/* The event store: a data folder, opened. Its capabilities are in the folders beside this file,
 * and take and give the messages of the API. Any thread. */
#pragma once

#include "base/arena.h"
#include "base/status.h"
#include "quipu/v1/admin.pb-c.h"

struct store;

/* Opens the store in `folder`, or makes one. Fails if another process has it open. */
MUST_USE enum status store_open(const char *folder, struct store **store, struct error *error);

/* Nothing may be using the store. */
void store_close(struct store *store);

/* False once a write to disk has failed. */
bool store_is_healthy(struct store *store);

/* Fills in what `info` says about the store. May block. */
void store_describe(struct store *store, struct arena *arena, Quipu__V1__InfoResponse *info);
