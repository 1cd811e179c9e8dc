#include "drill/demo.h"

#include <signal.h>

#include "base/asset.h"
#include "base/file.h"
#include "base/json.h"
#include "base/signals.h"
#include "drill/demo/exhibition.h"
#include "drill/demo/scenes.h"
#include "drill/demo/script.h"

extern const struct ow_asset ow_drill_assets[];

static enum ow_code read_article(struct ow_theatre *theatre, const char *path, struct ow_error *err)
{
    if (path)
        return ow_article_read(path, NULL, NULL, &OW_DEFAULT_LIMITS, &theatre->article, err);
    const struct ow_asset *built_in = ow_asset_find(ow_drill_assets, "silence.md");
    char *copy = ow_path_from(theatre->folder, built_in->name);
    enum ow_code code = ow_file_write(copy, built_in->text, built_in->length, 0600, err);
    if (code == OW_OK)
        code = read_article(theatre, copy, err);
    free(copy);
    return code;
}

static enum ow_code play(struct ow_theatre *theatre, const struct ow_scene *scene,
                         struct ow_error *err)
{
    struct ow_stage stage;
    enum ow_code code = ow_stage_open(&stage, theatre, scene->faults, err);
    if (code == OW_OK) {
        ow_story_scene(&theatre->story, scene->title);
        scene->play(&stage, &theatre->story, theatre->article.content);
    }
    ow_stage_close(&stage);
    return code;
}

static void note_signal(void *interrupted)
{
    *(bool *)interrupted = true;
}

/* A signal takes effect when the scene is over, so that the folder is still removed. */
static enum ow_code play_all(struct ow_theatre *theatre, struct ow_error *err)
{
    bool interrupted = false;
    struct ow_signals *signals = ow_signals_watch(theatre->loop, note_signal, &interrupted);
    ow_story_begin(&theatre->story, ow_json_text(theatre->article.content, "title"));
    enum ow_code code = OW_OK;
    for (const struct ow_scene *scene = ow_scenes; scene->title && code == OW_OK; scene++) {
        code = play(theatre, scene, err);
        if (interrupted)
            code = ow_fail(err, OW_UNAVAILABLE, "the demo was interrupted");
    }
    ow_signals_free(signals);
    return code;
}

enum ow_code ow_demo(const char *program, const char *article_path, bool coloured,
                     const struct ow_demo_host *host, bool *all_right, struct ow_error *err)
{
    struct ow_theatre theatre = {.program = program,
                                 .story = {.out = stdout, .coloured = coloured}};
    if (ow_folder_make_temporary(&theatre.folder, err) != OW_OK)
        return err->code;
    theatre.loop = ow_must(event_base_new());

    enum ow_code code = read_article(&theatre, article_path, err);
    if (code == OW_OK && article_path)
        code = ow_script_adapt(&theatre.article, err);
    if (code == OW_OK)
        code = play_all(&theatre, err);
    *all_right = code == OW_OK && ow_story_end(&theatre.story);
    if (*all_right && host)
        code = ow_exhibit(&theatre, host, err);

    ow_article_free(&theatre.article);
    event_base_free(theatre.loop);
    ow_folder_remove(theatre.folder);
    free(theatre.folder);
    return code;
}
