/* Quipu's requests, for both ways of sending them. */
#pragma once

#include "base/arena.h"
#include "quipu/v1/event_store.pb-c.h"
#include "tests/bench/driver/system.h"

/* The append of the next `count` events of `target`, which it borrows. */
Quipu__V1__AppendRequest *requests_append(const struct target *target, uint64_t count,
                                          struct arena *arena);
