/* The last position that was answered, kept in a small file of its own.
 *
 * A journal that a power cut tore looks like one that was damaged, cut or lost: either way it ends
 * early. This mark tells them apart. It is written after each commit and never synced, so it may
 * lag behind the log but never leads it.
 *
 *   | position (8, big-endian) | its complement (8) |
 */
#pragma once

#include "base/status.h"

/* Opens or makes the file in `folder`. `*position` is 0 if it holds no whole mark. */
MUST_USE enum status answered_open(const char *folder, int *file, uint64_t *position,
                                   struct error *error);

/* For a folder that no server has open. */
MUST_USE enum status answered_set(const char *folder, uint64_t position, struct error *error);

/* A write that fails only makes the mark lag. */
void answered_note(int file, uint64_t position);
