/* Randomness. Any thread, after `random_start`. */
#pragma once

#include "base/span.h"
#include "base/status.h"

enum {
    UUID_TEXT_BYTES = sizeof "00000000-0000-0000-0000-000000000000"
};

/* Starts libsodium. May be called again. */
MUST_USE enum status random_start(struct error *error);

/* Straight from the system, so fit for keys. */
void random_fill(void *bytes, size_t size);

/* For a few bytes that need not stay secret, such as a nonce. Most calls make no system call. */
void random_fill_public(void *bytes, size_t size);

/* A version 8 UUID: a random one for each thread, counted up. Unique, but guessable. Neighbours
 * share most of their text, so they compress. */
void random_uuid(char text[UUID_TEXT_BYTES]);
