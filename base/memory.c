#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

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

void *memory_new_table(size_t size)
{
    void *table = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    table = present(table == MAP_FAILED ? NULL : table);
    madvise(table, size, MADV_HUGEPAGE);
    return table;
}

void memory_free_table(void *table, size_t size)
{
    munmap(table, size);
}
