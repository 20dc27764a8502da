#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *present(void *memory)
{
    if (memory == NULL) {
        fputs("out of memory\n", stderr);
        abort();
    }
    return memory;
}

void *memory_new(size_t count, size_t size)
{
    return present(calloc(count > 0 ? count : 1, size));
}

void *memory_aligned(size_t alignment, size_t size)
{
    return present(aligned_alloc(alignment, size));
}

void *memory_resize(void *memory, size_t size)
{
    return present(realloc(memory, size > 0 ? size : 1));
}

char *memory_copy_text(const char *text)
{
    return present(strdup(text));
}
