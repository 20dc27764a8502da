/* Valid JSON, as part of one line. */
#pragma once

#include "base/json.h"

/* True if `json_line_add` would keep every byte. */
bool json_line_is_exact(struct span json);

/* Adds `json` without its line breaks and the space around it. */
void json_line_add(struct buffer *line, struct span json);

/* Adds a member after an object's first, unless the list is empty. */
void json_line_add_texts(struct buffer *line, const char *name, char *const *texts, size_t count);
