/* Says what the camera sees, frame after frame. The file frames.raw stands in for the camera. */

#include <stdio.h>

#include "covarium.h"
#include "model.h"

static const covarium_camera_t camera = MODEL_CAMERA;
static covarium_t classifier;
static uint8_t workspace[MODEL_WORKSPACE_BYTES];

static int explain(void) {
    char text[128];
    printf("error: %s\n", covarium_explain(&classifier, text, sizeof text));
    return 1;
}

int main(void) {
    if (covarium_load(&classifier, model_data, MODEL_BYTES) != COVARIUM_OK ||
        covarium_start(&classifier, &camera, workspace, sizeof workspace) != COVARIUM_OK) {
        return explain();
    }
    FILE *sensor = fopen("frames.raw", "rb");
    if (!sensor) {
        perror("frames.raw");
        return 1;
    }

    for (;;) {
        for (unsigned y = 0; y < camera.height; y++) {
            static uint8_t row[MODEL_ROW_BYTES];
            if (fread(row, sizeof row, 1, sensor) != 1) {
                return 0;
            }
            /* A bad row fails its frame, and covarium_finish() says so. */
            covarium_push_row(&classifier, row, sizeof row);
        }
        covarium_result_t result;
        if (covarium_finish(&classifier, &result) == COVARIUM_OK) {
            printf("%s (%d%%)\n", result.label, (int)(100 * result.confidence));
        } else {
            explain();
        }
    }
}
