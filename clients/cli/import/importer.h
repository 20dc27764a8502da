/* Stores the lines of a source in order, each once, up to the first that fails. */
#pragma once

#include "clients/cli/import/batch.h"
#include "clients/cli/import/source.h"

enum {
    IMPORT_NAME_MAX_BYTES = 220 /* leaves a key room for its prefix and number */
};

/* `tally` starts zeroed, and is right whether or not the import fails. */
MUST_USE enum status import_lines(struct quipu *client, struct source *source, const char *name,
                                  struct tally *tally, struct error *error);
