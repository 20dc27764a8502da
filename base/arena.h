/* Many allocations that end together. A zeroed arena is empty and ready. One thread at a time. */
#pragma once

#include "base/buffer.h"

struct arena {
    struct arena_block *blocks;
    uint8_t *next;
    size_t room;
    size_t size; /* of all blocks */
};

/* Aligned for any of our types, and not zeroed. */
__attribute__((returns_nonnull)) void *arena_allocate(struct arena *arena, size_t size);

/* `count` zeroed items. */
__attribute__((returns_nonnull)) void *arena_new(struct arena *arena, size_t count, size_t size);

struct span arena_copy(struct arena *arena, struct span bytes);

/* A copy with a NUL after it. */
char *arena_text(struct arena *arena, struct span text);

/* The same two for the contents of `buffer`, which they free. */
struct span arena_take(struct arena *arena, struct buffer *buffer);
char *arena_take_text(struct arena *arena, struct buffer *buffer);

/* An empty buffer that must never need more than `capacity`, and is not freed. */
static inline struct buffer arena_buffer(struct arena *arena, size_t capacity)
{
    return (struct buffer){.data = arena_allocate(arena, capacity), .capacity = capacity};
}

/* Ends every allocation, and keeps the newest block for the next ones. */
void arena_reset(struct arena *arena);

/* Ends every allocation, and leaves the arena empty and ready. */
void arena_free(struct arena *arena);
