/* Changes the tokens file. Each change is whole or not there, waits for any other, and keeps the
 * other lines, the owner and the mode. These block. */
#pragma once

#include "service/access/token.h"

/* Makes the file if it is missing. Refuses one that has a fault, or a token of that name. */
MUST_USE enum status token_file_add(const char *path, const struct token *token,
                                    struct error *error);

/* Works whatever else is wrong in the file. */
MUST_USE enum status token_file_remove(const char *path, const char *name, struct error *error);
