/* An upcaster takes the JSON payload of a type from one schema version to the next. */
#pragma once

#include "base/schema/step.h"

struct upcaster {
    struct span type;
    uint32_t from;
    const struct step *steps;
    size_t step_count;
    struct span text; /* as JSON: the same for the same upcaster */
};

/* Reads an element of a document's "upcasters". */
MUST_USE enum status upcaster_read(struct span object, struct arena *arena,
                                   struct upcaster *upcaster, struct error *error);
