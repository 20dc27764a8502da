/* Reads the fields of the objects in a schema document, strictly, so that a slip is an error and
 * not a rule that silently does nothing. A field that is absent has no data. Errors name it. */
#pragma once

#include "base/pointer.h"

/* Sets each of `values` to the member with that one of `names`, which end with NULL. */
MUST_USE enum status fields_read(struct span object, const char *const *names, struct span *values,
                                 struct error *error);

/* The same, but it passes over members with other names. */
MUST_USE enum status fields_read_known(struct span object, const char *const *names,
                                       struct span *values, struct error *error);

/* The start of a key or a string, short enough for a message. */
struct span fields_shorten(struct span text);

/* Refuses a value that is absent or of another kind. */
MUST_USE enum status fields_expect(struct span value, enum json_kind kind, const char *field,
                                   struct error *error);

/* These unescape into `arena`. */
MUST_USE enum status fields_text(struct span value, const char *field, struct arena *arena,
                                 struct span *text, struct error *error);
MUST_USE enum status fields_name(struct span value, const char *field, struct arena *arena,
                                 struct span *name, struct error *error);
MUST_USE enum status fields_pointer(struct span value, const char *field, struct arena *arena,
                                    struct pointer *pointer, struct error *error);

MUST_USE enum status fields_version(struct span value, const char *field, uint32_t *version,
                                    struct error *error);

/* The elements of an array, of which an absent one has none. */
MUST_USE enum status fields_list(struct span value, const char *field, struct arena *arena,
                                 struct span **elements, size_t *count, struct error *error);
