/* The streams in which the store records its own doings. */
#pragma once

#define SCHEMA_STREAM "$schema"
#define SCHEMA_TYPE "SchemaApplied"
#define ERASURES_STREAM "$erasures"
#define ERASURE_TYPE "SubjectErased"
#define EXPORTS_STREAM "$exports"
#define EXPORT_TYPE "SubjectExported"
