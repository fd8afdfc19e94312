/* The measuring firmware through the C interface: it reads and writes the same files. */

#include <stdio.h>
#include <stdlib.h>

#include "covarium.h"

static uint8_t model[512 * 1024], frame[512 * 1024], workspace[128 * 1024];
static covarium_t classifier;
static FILE *results;

/* The profiler takes each call as the start or the end of a frame. */
__attribute__((noinline)) uint32_t ticks(void) {
    __asm__ volatile("");
    return 0;
}

static void write_word(const void *word) { fwrite(word, 4, 1, results); }

static void write_answer(const covarium_result_t *answer) {
    write_word(&answer->novelty);
    for (uint32_t index = 0; index < answer->guess_count; index++) {
        write_word(&answer->guesses[index].class_id);
        write_word(&answer->guesses[index].confidence);
    }
}

int main(void) {
    FILE *frames = fopen("frames.bin", "rb");
    uint16_t mode[4];
    fread(mode, sizeof mode, 1, frames);
    fseek(frames, 0, SEEK_END);
    const size_t row_bytes = (ftell(frames) - sizeof mode) / mode[3] / mode[2];
    fseek(frames, sizeof mode, SEEK_SET);

    const covarium_camera_t camera = {.format = mode[0] + 1, .width = mode[1], .height = mode[2]};
    size_t model_bytes = fread(model, 1, sizeof model, fopen("model.bin", "rb")), needed;
    covarium_info_t info;
    if (covarium_load(&classifier, model, model_bytes) || covarium_info(&classifier, &info) ||
        covarium_workspace_size(&classifier, &camera, &needed) || needed >= sizeof workspace ||
        covarium_start(&classifier, &camera, workspace + 1, needed) ||
        row_bytes * camera.height > sizeof frame) {
        return 1;
    }

    results = fopen("results.bin", "wb");
    const uint32_t unmeasured = 0;
    while (fread(frame, row_bytes * camera.height, 1, frames) == 1) {
        covarium_result_t answer;
        ticks();
        for (unsigned y = 0; y < camera.height; y++) {
            covarium_push_row(&classifier, frame + y * row_bytes, row_bytes);
        }
        covarium_finish(&classifier, &answer);
        ticks();
        write_word(&unmeasured);
        write_answer(&answer);
        for (int cell = 0; cell < info.grid_columns * info.grid_rows; cell++) {
            covarium_cell(&classifier, cell % info.grid_columns, cell / info.grid_columns, &answer);
            write_answer(&answer);
        }
    }
    write_word(&unmeasured);
    return 0;
}
