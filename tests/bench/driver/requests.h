/* Quipu's requests, for both ways of sending them. */
#pragma once

#include "base/arena.h"
#include "quipu/v1/event_store.pb-c.h"
#include "tests/bench/driver/system.h"

#define APPEND_PATH "/quipu.v1.EventStore/Append"

/* These borrow `target`. */

Quipu__V1__Query *requests_tagged(const struct target *target, struct arena *arena);

/* The append of its next `load->events` events. */
Quipu__V1__AppendRequest *requests_append(const struct target *target, const struct load *load,
                                          struct arena *arena);
