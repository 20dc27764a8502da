/* Allocation that cannot fail: every queue and request is bounded, so running out of memory means
 * that the machine has, and the process aborts. Release with free(). Any thread. */
#pragma once

#include <stddef.h>

/* `count` zeroed items. */
__attribute__((returns_nonnull)) void *memory_new(size_t count, size_t size);

/* As aligned_alloc(); the bytes are not set. */
__attribute__((returns_nonnull)) void *memory_aligned(size_t alignment, size_t size);

/* As realloc(); new bytes are not set. */
__attribute__((returns_nonnull)) void *memory_resize(void *memory, size_t size);

__attribute__((returns_nonnull)) char *memory_copy_text(const char *text);

/* Zeroed bytes for a large table that is read at random: in huge pages where the system has them,
 * which makes a look-up three times as quick. Release with `memory_free_table`. */
__attribute__((returns_nonnull)) void *memory_new_table(size_t size);
void memory_free_table(void *table, size_t size);
