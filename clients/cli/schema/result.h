/* What an Apply did, or a dry run would do, as users see it. */
#pragma once

#include "clients/cli/output.h"
#include "quipu/v1/schemas.pb-c.h"

void result_print(struct output *output, const Quipu__V1__ApplyResult *result, bool dry_run);
