/* One Schemas.Apply, followed to its end. */
#pragma once

#include "clients/c/quipu.h"

/* The result is in `arena`. */
MUST_USE enum status apply_schema(struct quipu *client, const Quipu__V1__ApplyRequest *request,
                                  bool shows_progress, struct arena *arena,
                                  Quipu__V1__ApplyResult **result, struct error *error);
