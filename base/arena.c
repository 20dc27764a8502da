#include "base/arena.h"

#include <stdlib.h>

#include "base/memory.h"

enum {
    ALIGNMENT = 8,
    FIRST_BLOCK_BYTES = 2048,
#ifdef QUIPU_FUZZ
    LARGEST_STEP_BYTES = 0 /* a block for each allocation, so that ASan sees where it ends */
#else
    LARGEST_STEP_BYTES = 256 * 1024
#endif
};

struct arena_block {
    struct arena_block *older;
    size_t size;
    uint8_t bytes[];
};

static void add_block(struct arena *arena, size_t needed)
{
    size_t size = arena->size + FIRST_BLOCK_BYTES;
    if (size > LARGEST_STEP_BYTES)
        size = LARGEST_STEP_BYTES;
    if (size < needed)
        size = needed;
    struct arena_block *block = memory_resize(NULL, sizeof *block + size);
    block->older = arena->blocks;
    block->size = size;
    *arena = (struct arena){block, block->bytes, size, arena->size + size};
}

void *arena_allocate(struct arena *arena, size_t size)
{
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (arena->blocks == NULL || arena->room < size)
        add_block(arena, size);
    void *memory = arena->next;
    arena->next += size;
    arena->room -= size;
    return memory;
}

void *arena_new(struct arena *arena, size_t count, size_t size)
{
    return memset(arena_allocate(arena, count * size), 0, count * size);
}

struct span arena_copy(struct arena *arena, struct span bytes)
{
    return span_of(arena_text(arena, bytes), bytes.size);
}

char *arena_text(struct arena *arena, struct span text)
{
    char *copy = arena_allocate(arena, text.size + 1);
    if (text.size > 0)
        memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    return copy;
}

struct span arena_take(struct arena *arena, struct buffer *buffer)
{
    size_t size = buffer->size;
    return span_of(arena_take_text(arena, buffer), size);
}

char *arena_take_text(struct arena *arena, struct buffer *buffer)
{
    char *copy = arena_text(arena, buffer_span(buffer));
    buffer_free(buffer);
    return copy;
}

static void free_blocks(struct arena_block *block)
{
    while (block != NULL) {
        struct arena_block *older = block->older;
        free(block);
        block = older;
    }
}

void arena_reset(struct arena *arena)
{
    struct arena_block *kept = arena->blocks;
    if (kept == NULL)
        return;
    free_blocks(kept->older);
    kept->older = NULL;
    *arena = (struct arena){kept, kept->bytes, kept->size, kept->size};
}

void arena_free(struct arena *arena)
{
    free_blocks(arena->blocks);
    *arena = (struct arena){0};
}
