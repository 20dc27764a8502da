add_library(quipu_crypto STATIC box_series.c hash.c key_cache.c key_file.c key_folder.c
                                key_merge.c keys.c master.c random.c secret.c subject_table.c)
target_link_libraries(quipu_crypto PUBLIC quipu_base PkgConfig::openssl PkgConfig::sodium)
