/* What a store is made of. Only for the folders of store/. */
#pragma once

#include "store/log/writer.h"
#include "store/store.h"

struct store {
    char *folder;
    int folder_lock;
    struct log *log;
    struct writer *writer;
};
