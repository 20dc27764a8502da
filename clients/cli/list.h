/* Growing arrays of pointers in an arena, as protobuf-c's repeated fields are. */
#pragma once

#include "base/arena.h"

/* Returns the `count` pointers of `list` with room for one more. `list` must have grown only
 * through this function, which doubles it at each power of two. */
static inline void *list_grow(struct arena *arena, void *list, size_t count)
{
    if ((count & (count - 1)) != 0)
        return list;
    void *grown = arena_allocate(arena, (count > 0 ? 2 * count : 1) * sizeof(void *));
    return count > 0 ? memcpy(grown, list, count * sizeof(void *)) : grown;
}
