/* What the fuzzers share. No input leaves a change that the next could see, so each
 * replays by itself. Random numbers are the same in every process, and syncs do nothing. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

/* Each fuzzer defines this. `arena` is freed after the input. */
void fuzz(struct span input, struct arena *arena);

/* The one that every call here is given. A failed check prints it. */
extern struct error error;

__attribute__((noreturn)) void fuzz_fail(const char *file, int line, const char *condition);

#define CHECK(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
#define CHECK_OK(call) CHECK((call) == STATUS_OK)

/* True for a failure, which must have a message that can be shown. */
bool is_refused(enum status status);

/* Takes the first byte, as one of `count` choices. */
size_t take_choice(struct span *input, size_t count);

/* Takes all before the first `separator`, and that. The part is a copy, with nothing after it. */
struct span take_part(struct span *input, uint8_t separator, struct arena *arena);

/* Flips, zeroes, copies over and cuts off pieces of `bytes`, by five bytes of `edits` each:
 *
 *   | kind | offset (2) | operand (2) |
 */
void damage(struct buffer *bytes, struct span edits);

/* A path in a folder that is removed at exit. It lasts until the next call. */
const char *scratch_path(const char *name);

void scratch_write(const char *name, struct span bytes);
