/* Brings what one key file knows into another of the same store, under the same master key. A slot
 * is copied as it is stored, so most are later compared without being opened.
 *
 *   in `from`     in `to`                  done
 *   anything      unused or damaged        copied
 *   a tombstone   that subject's key       copied
 *   a key         that subject's tombstone nothing: no key ever comes back
 *   anything      another key or subject   STATUS_INVALID: two copies of the store have diverged
 *
 * Nobody else may be writing those slots. It may block. */
#pragma once

#include "crypto/key_file.h"

struct key_merge {
    const struct key_file *from;
    struct key_file *to;
    bool is_trial; /* writes nothing */

    uint64_t lost; /* set to a slot that neither file has, if there is one */
};

/* Merges the slots after `after`, up to `last`. The caller syncs. */
MUST_USE enum status key_merge(struct key_merge *merge, uint64_t after, uint64_t last,
                               struct error *error);
