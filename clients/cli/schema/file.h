/* A schema file. `path` may be "-" for standard input. */
#pragma once

#include "base/schema/schema.h"
#include "clients/cli/cli.h"

/* Its text, which lasts for the run. */
MUST_USE enum status schema_file_read(struct cli *cli, const char *path, char **document);

/* Its rules, checked as an empty store would check them. The caller releases them. */
MUST_USE enum status schema_file_load(struct cli *cli, const char *path, struct schema **schema);
