#include "config/words.h"

#include "config/setting/read.h"

void ow_read_words(struct ow_loader *loader, const struct ow_setting *setting,
                   struct ow_vocabulary *words)
{
    ow_read_keys(loader, setting, ow_word_list_names, NULL);
    for (size_t list = 0; list < OW_WORD_LIST_COUNT; list++) {
        const struct ow_setting *more = ow_setting_get(setting, ow_word_list_names[list]);
        if (!words->lists[list])
            words->lists[list] = ow_keep_json(loader->memory, json_array());
        for (const struct ow_setting *it = ow_read_each(loader, more); it; it = it->next) {
            char *folded = ow_fold_words(ow_read_text(loader, it, ""));
            if (!folded[1])
                ow_refuse(loader, more->origin, "a phrase needs a letter or a digit");
            json_array_append_new(words->lists[list], json_string(folded));
            free(folded);
        }
    }
}
