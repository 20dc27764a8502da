add_library(
  quipu_store STATIC
  caller.c store.c vitals.c
  append/appending.c append/permit.c append/prepare.c append/repeat.c
  backup/backup.c backup/generation.c backup/restore.c backup/transfer.c backup/vault.c
  groups/admin.c groups/answers.c groups/consume.c groups/delivery.c groups/flow.c groups/group.c
  groups/join.c groups/listing.c groups/roster.c groups/shelf.c groups/tracker.c
  integrity/balance.c integrity/lost_keys.c integrity/repair.c integrity/survey.c
  integrity/verify.c integrity/walk.c
  log/answered.c log/db.c log/db_inspect.c log/db_options.c log/decide.c log/entry.c log/index.c
  log/journal.c log/locate.c log/log.c log/manifest.c log/postings.c log/query.c log/recent.c
  log/record.c log/scan.c log/space.c log/stream_cache.c log/term.c log/turns.c log/unpacked.c
  log/watch.c log/writer.c
  privacy/boxer.c privacy/cut.c privacy/erase.c privacy/erasure.c privacy/exports.c
  privacy/gather.c privacy/marks.c privacy/memo.c privacy/opener.c privacy/unseal.c
  read/batch.c read/bounds.c read/checkpoint.c read/cursor.c read/listing.c read/read.c
  read/render.c read/shape.c read/subject.c read/subscribe.c read/upcast.c
  schema/apply.c schema/proof.c schema/registry.c
  snapshots/body.c snapshots/drop.c snapshots/load.c snapshots/quick.c snapshots/rack.c
  snapshots/save.c snapshots/subjects.c snapshots/token.c)
target_link_libraries(quipu_store PUBLIC quipu_crypto PkgConfig::lz4)

# Loads are about 7% faster with RocksDB's archive than with its shared library, which reaches its
# own functions and thread-local data indirectly. The archive may be missing, or need other libraries
# than Debian's does. The tests intercept the shared one's writes, under the sanitizers.
set(rocksdb_archive ${rocksdb_LIBDIR}/librocksdb.a bz2 lz4 snappy z zstd stdc++ m)
if(NOT QUIPU_SANITIZE AND NOT QUIPU_SANITIZE_THREADS)
  include(CheckFunctionExists)
  set(CMAKE_REQUIRED_LIBRARIES ${rocksdb_archive})
  check_function_exists(rocksdb_open ROCKSDB_ARCHIVE_LINKS)
endif()
if(ROCKSDB_ARCHIVE_LINKS)
  target_include_directories(quipu_store SYSTEM PUBLIC ${rocksdb_INCLUDE_DIRS})
  target_link_libraries(quipu_store PUBLIC ${rocksdb_archive})
else()
  target_link_libraries(quipu_store PUBLIC PkgConfig::rocksdb)
endif()

# Before 8.2, RocksDB aborts when it adds to its diagnostics after a write of them has failed, as on a
# full disk. So those versions get a log level above all, with which later ones refuse to open.
target_compile_definitions(quipu_store
                           PRIVATE ROCKSDB_LOGGER_ABORTS=$<VERSION_LESS:${rocksdb_VERSION},8.2>)
