/* Lines of the store's own streams. They are not appended, but done again: a schema change is
 * applied, and an erasure carried out. */
#pragma once

#include "clients/cli/import/batch.h"

bool own_line_is(const struct line *line);

/* Every line before it must be settled. Counts it in `tally`, unless it fails. */
MUST_USE enum status own_line_import(struct quipu *client, const struct line *line,
                                     struct tally *tally, struct error *error);
