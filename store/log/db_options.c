/* How RocksDB is tuned, as a whole and family by family. */
#include "base/budget.h"
#include "store/log/db_parts.h"

/* Records and index keys skip the write-ahead log, so only flushing the families together keeps
 * them at one moment. Never flush one by hand. */
static const char DATABASE_OPTIONS[] = "create_if_missing=true;"
                                       "create_missing_column_families=true;"
                                       "atomic_flush=true;"
                                       "wal_recovery_mode=kPointInTimeRecovery;"
                                       "track_and_verify_wals_in_manifest=true;"
                                       "max_total_wal_size=128M;"
                                       "allow_concurrent_memtable_write=false;"
                                       "max_background_jobs=3;"
                                       "max_open_files=900;"
                                       "bytes_per_sync=1M;"
                                       "keep_log_file_num=2;"
                                       "stats_dump_period_sec=0;"
                                       "compression=kLZ4Compression;"
                                       "level_compaction_dynamic_level_bytes=true;"
                                       "max_compaction_bytes=512M;"
                                       "max_write_buffer_number=3;";

/* These keys come in sorted runs, so one hint for the whole family finds the place of each. */
#define BY_TERM                                                                                    \
    "prefix_extractor=rocksdb.FixedPrefix.16;memtable_prefix_bloom_size_ratio=0.05;"               \
    "memtable_insert_with_hint_prefix_extractor=rocksdb.FixedPrefix.0;"
#define TERM_FILTER "filter_policy=bloomfilter:10:false;whole_key_filtering=false;"

/* Every few flushes rewrite a family's first level, however little they hold for that family. So
 * that level is about as large as those flushes are at most. */
#define FIRST_LEVEL(size) "max_bytes_for_level_base=" size ";target_file_size_base=" size ";"

/* For keys at random places, which levels would rewrite some ten times each. None is deleted, so no
 * merge is needed to win space back, or for age. */
#define IN_TIERS                                                                                   \
    "compaction_style=kCompactionStyleUniversal;level0_file_num_compaction_trigger=8;"             \
    "ttl=0;periodic_compaction_seconds=0;"                                                         \
    "compaction_options_universal={min_merge_width=4;size_ratio=100;max_size_amplification_"       \
    "percent=100000};"

static const struct {
    const char *name;
    const char *options;
} FAMILIES[FAMILY_COUNT] = {
    [FAMILY_DEFAULT] = {"default", "write_buffer_size=4M"},
    /* With first keys in the index, a seek loads no block from the tables that lie beyond it. */
    [FAMILY_LOG] = {"log", "write_buffer_size=32M;block_based_table_factory={block_size=16K;"
                           "index_type=kBinarySearchWithFirstKey}"},
    [FAMILY_STREAMS] = {"streams", BY_TERM FIRST_LEVEL(
                                       "32M") "write_buffer_size=32M;block_based_table_factory={"
                                              "block_size=16K;" TERM_FILTER "}"},
    [FAMILY_TERMS] = {"terms", BY_TERM IN_TIERS "write_buffer_size=16M;compression=kNoCompression;"
                                                "block_based_table_factory={" TERM_FILTER "}"},
    [FAMILY_NAMES] = {"names", FIRST_LEVEL("8M") "write_buffer_size=8M"},
    [FAMILY_SNAPSHOTS] = {"snapshots", "write_buffer_size=16M;block_based_table_factory={"
                                       "filter_policy=bloomfilter:10:false}"},
    [FAMILY_GROUPS] = {"groups", "write_buffer_size=16M"},
    [FAMILY_SYNCS] = {"syncs", "write_buffer_size=4M;merge_operator=UInt64AddOperator"},
};

enum {
    HEADERS_ONLY = 5, /* RocksDB's C header has no names for log levels */
    ABOVE_ALL_LOG_LEVELS
};

const char *db_family_name(enum family family)
{
    return FAMILIES[family].name;
}

static rocksdb_options_t *options_with(const rocksdb_options_t *base, const char *text,
                                       char **fault)
{
    rocksdb_options_t *options = rocksdb_options_create();
    rocksdb_get_options_from_string(base, text, options, fault);
    return options;
}

rocksdb_options_t *db_common_options(rocksdb_cache_t *cache, char **fault)
{
    rocksdb_options_t *defaults = rocksdb_options_create();
    rocksdb_block_based_table_options_t *table = rocksdb_block_based_options_create();
    rocksdb_block_based_options_set_block_cache(table, cache);
    rocksdb_options_set_block_based_table_factory(defaults, table);
    /* Half, as one set of memtables fills while another is flushed. */
    rocksdb_options_set_db_write_buffer_size(defaults, budget_bytes(BUDGET_MEMTABLES) / 2);
    /* RocksDB's errors reach us through the calls that fail, so its diagnostics can go. */
    rocksdb_options_set_info_log_level(defaults,
                                       ROCKSDB_LOGGER_ABORTS ? ABOVE_ALL_LOG_LEVELS : HEADERS_ONLY);
    rocksdb_options_t *options = options_with(defaults, DATABASE_OPTIONS, fault);
    rocksdb_block_based_options_destroy(table);
    rocksdb_options_destroy(defaults);
    return options;
}

rocksdb_options_t *db_family_options(const rocksdb_options_t *common, enum family family,
                                     char **fault)
{
    return options_with(common, FAMILIES[family].options, fault);
}
