/* Wrong calls, enrolling and storing. The model has the classes "0" to "2". frames.raw holds a frame
 * of each, and then six of a class that it was not taught. */

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "covarium.h"
#include "model.h"

static int failures;

static void check(bool holds, int line) {
    if (!holds) {
        printf("line %d failed\n", line);
        failures++;
    }
}

#define CHECK(condition) check(condition, __LINE__)
#define OK(call) CHECK((call) == COVARIUM_OK)
#define FAILS(error, call) CHECK((call) == COVARIUM_ERROR_##error)
#define SAYS(words) CHECK(strstr(covarium_explain(&cv, text, sizeof text), words) != NULL)
#define OFF_BY_ONE(pointer) ((void *)((uintptr_t)(pointer) + 1))

static const covarium_camera_t camera = MODEL_CAMERA;
static covarium_t cv;
static covarium_result_t result;
static char text[128];
static uint8_t workspace[MODEL_WORKSPACE_BYTES], frames[9][MODEL_FRAME_BYTES];
static uint8_t classes[COVARIUM_ENROL_BYTES + COVARIUM_ENROL_CLASS_BYTES + 3 +
                       5 * COVARIUM_ENROL_FRAME_BYTES];

static void start(void) {
    OK(covarium_load(&cv, model_data, MODEL_BYTES));
    OK(covarium_start(&cv, &camera, workspace, sizeof workspace));
}

static const char *classify(int frame) {
    OK(covarium_classify(&cv, frames[frame], MODEL_FRAME_BYTES, &result));
    return result.label;
}

static void calls_out_of_order(void) {
    memset(&cv, 0xA5, sizeof cv);
    FAILS(ORDER, covarium_start(&cv, &camera, workspace, sizeof workspace));
    SAYS("covarium_load() must succeed first");
    OK(covarium_load(&cv, model_data, MODEL_BYTES));
    FAILS(ORDER, covarium_push_row(&cv, frames, MODEL_ROW_BYTES));
    FAILS(ORDER, covarium_finish(&cv, &result));
    SAYS("covarium_start");

    start();
    FAILS(ORDER, covarium_enrol(&cv, "new"));
    OK(covarium_enrol_start(&cv, classes, sizeof classes));
    FAILS(ORDER, covarium_enrol(&cv, "new"));
    covarium_t copy = cv;
    FAILS(ORDER, covarium_restart(&copy));
    FAILS(TRUNCATED, covarium_load(&cv, model_data, MODEL_BYTES - 1));
    FAILS(ORDER, covarium_restart(&cv));
    CHECK(!strcmp(covarium_label(&cv, 0), "unknown"));
}

static void bad_pointers(void) {
    size_t bytes[2];
    FAILS(NULL, covarium_load(NULL, model_data, MODEL_BYTES));
    FAILS(MISALIGNED, covarium_load(OFF_BY_ONE(&cv), model_data, MODEL_BYTES));
    FAILS(NULL, covarium_load(&cv, NULL, MODEL_BYTES));
    FAILS(ARGUMENT, covarium_load(&cv, model_data, SIZE_MAX));
    start();
    FAILS(NULL, covarium_push_row(&cv, NULL, MODEL_ROW_BYTES));
    FAILS(NULL, covarium_push_bytes(NULL, frames, 1));
    FAILS(NULL, covarium_finish(&cv, NULL));
    FAILS(MISALIGNED, covarium_finish(&cv, OFF_BY_ONE(&result)));
    FAILS(NULL, covarium_info(&cv, NULL));
    FAILS(NULL, covarium_enrol(&cv, NULL));
    FAILS(NULL, covarium_flash_save(&cv, NULL));
    FAILS(MISALIGNED, covarium_workspace_size(&cv, &camera, OFF_BY_ONE(bytes)));
    FAILS(MISALIGNED, covarium_start(&cv, OFF_BY_ONE(&camera), workspace, sizeof workspace));
    FAILS(NULL, covarium_start(&cv, &camera, NULL, sizeof workspace));
    CHECK(strstr(covarium_explain(NULL, NULL, 0), "null") != NULL);
    CHECK(!strcmp(covarium_explain(&cv, text, 4), "a p"));
    CHECK(strstr(covarium_status_message(9999), "not a") != NULL);
}

static void bad_values(void) {
    static uint8_t copy[MODEL_BYTES];
    FAILS(ERASED, covarium_load(&cv, memset(copy, 0xFF, sizeof copy), sizeof copy));
    FAILS(NOT_A_MODEL, covarium_load(&cv, memset(copy, 'x', sizeof copy), sizeof copy));
    ((uint8_t *)memcpy(copy, model_data, sizeof copy))[100] ^= 1;
    FAILS(DAMAGED, covarium_load(&cv, copy, sizeof copy));

    start();
    FAILS(TOO_SMALL, covarium_start(&cv, &camera, workspace, sizeof workspace - 1));
    SAYS("and needs");
    covarium_camera_t other = camera;
    other.format = 0;
    FAILS(ARGUMENT, covarium_start(&cv, &other, workspace, sizeof workspace));
    other.format = COVARIUM_FORMAT_GREY8;
    FAILS(CAMERA, covarium_start(&cv, &other, workspace, sizeof workspace));
    SAYS("needs colour");
    FAILS(ARGUMENT, covarium_set_max_novelty(&cv, NAN));
    FAILS(ARGUMENT, covarium_cell(&cv, 0, 0, &result));
}

static void bad_frames_get_no_class(void) {
    start();
    CHECK(!strcmp(classify(2), "2") && result.class_id == MODEL_CLASS_2);
    CHECK(result.steady_class_id == COVARIUM_UNKNOWN);
    classify(2);
    classify(2);
    classify(1);
    CHECK(result.class_id == MODEL_CLASS_1 && result.steady_class_id == MODEL_CLASS_2);

    FAILS(FRAME, covarium_push_row(&cv, frames, MODEL_ROW_BYTES - 1));
    FAILS(FRAME, covarium_finish(&cv, &result));
    CHECK(result.class_id == COVARIUM_UNKNOWN && !strcmp(result.label, "unknown"));
    FAILS(FRAME, covarium_classify(&cv, frames, MODEL_FRAME_BYTES + 1, &result));
    OK(covarium_push_bytes(&cv, frames[1], 999));
    OK(covarium_restart(&cv));
    OK(covarium_push_bytes(&cv, frames[1], 999));
    FAILS(NULL, covarium_finish(&cv, NULL));
    OK(covarium_push_bytes(&cv, frames[0], 7));
    OK(covarium_push_bytes(&cv, frames[0] + 7, MODEL_FRAME_BYTES - 7));
    OK(covarium_finish(&cv, &result));
    CHECK(result.class_id == MODEL_CLASS_0);
    OK(covarium_set_max_novelty(&cv, 0));
    CHECK(!strcmp(classify(0), "unknown") && result.guesses[0].class_id == MODEL_CLASS_0);
}

/* NOR flash that loses its power after `power` more writes and erases. */
static uint8_t chip[2048];
static int power;
/* The bytes that every read and write must have. */
static uint32_t unit = COVARIUM_FLASH_UNIT;
/* Whether a page that is erased or torn fails to read, as on an LPC55, and which pages are whole. */
static bool blank_faults, is_written[sizeof chip / 512];
/* This many more reads fail. */
static int failing_reads;

static int32_t read_chip(void *context, uint32_t offset, void *data, uint32_t bytes) {
    CHECK(bytes == unit && offset % unit == 0 && (uintptr_t)data % 8 == 0);
    if (failing_reads > 0) {
        failing_reads--;
        return -5;
    }
    if (blank_faults && !is_written[offset / 512]) {
        return -5;
    }
    memcpy(data, (uint8_t *)context + offset, bytes);
    return 0;
}

static int32_t write_chip(void *context, uint32_t offset, const void *data, uint32_t bytes) {
    CHECK(bytes == unit && offset % unit == 0 && (uintptr_t)data % 8 == 0);
    for (uint32_t at = 0; at < (power > 0 ? bytes : 5); at++) {
        ((uint8_t *)context)[offset + at] &= ((const uint8_t *)data)[at];
    }
    is_written[offset / 512] = power > 0;
    return power-- > 0 ? 0 : -7;
}

static int32_t erase_chip(void *context, uint32_t offset, uint32_t bytes) {
    CHECK(bytes == 512 && offset % 512 == 0);
    memset((uint8_t *)context + offset, 0xFF, power > 0 ? bytes : 5);
    is_written[offset / 512] = false;
    return power-- > 0 ? 0 : -7;
}

/* A half takes two erases and two writes. The new classes count once the first half is done. */
enum { STEPS_A_HALF = 4 };

static void restart_with_no_classes(void) {
    start();
    OK(covarium_enrol_start(&cv, classes, sizeof classes));
}

static void storing_where_blank_pages_fault(const uint8_t *saved, size_t length) {
    covarium_flash_t flash = {chip, sizeof chip, 512, read_chip, write_chip, erase_chip};
    unit = COVARIUM_FLASH512_UNIT;
    blank_faults = true;
    memset(is_written, 0, sizeof is_written);
    restart_with_no_classes();
    FAILS(FLASH, covarium_flash512_restore(&cv, &flash));
    SAYS("returned -5");
    FAILS(FLASH, covarium_flash512_save(&cv, &flash));
    for (int steps = 0; steps <= 2 * STEPS_A_HALF; steps++) {
        power = 99;
        OK(covarium_flash512_erase(&cv, &flash));
        OK(covarium_restore(&cv, saved, length));
        power = steps;
        CHECK((covarium_flash512_save(&cv, &flash) == COVARIUM_OK) == (steps == 2 * STEPS_A_HALF));
        restart_with_no_classes();
        failing_reads = 2;
        OK(covarium_flash512_restore(&cv, &flash));
        CHECK(!strcmp(classify(8), "new") == (steps >= STEPS_A_HALF));
    }
    unit = COVARIUM_FLASH_UNIT;
    FAILS(ARGUMENT, covarium_flash_restore(&cv, &flash));
    SAYS("units of another size");

    unit = COVARIUM_FLASH512_UNIT;
    power = 99;
    failing_reads = 99;
    FAILS(FLASH, covarium_flash512_restore(&cv, &flash));
    CHECK(!strcmp(classify(8), "new"));
    OK(covarium_flash512_erase(&cv, &flash));
    failing_reads = 0;
    OK(covarium_flash512_restore(&cv, &flash));
    CHECK(strcmp(classify(8), "new"));
    flash.region_bytes = 1024;
    FAILS(ARGUMENT, covarium_flash512_save(&cv, &flash));
    SAYS("(512 for covarium_flash512_)");
}

static void enrolling_and_storing(void) {
    /* Loading drops the latest frame, so that no model enrols a frame that another classified. */
    restart_with_no_classes();
    classify(3);
    OK(covarium_load(&cv, model_data, MODEL_BYTES));
    OK(covarium_enrol_start(&cv, classes, sizeof classes));
    FAILS(ORDER, covarium_enrol(&cv, "new"));

    restart_with_no_classes();
    for (int frame = 3; frame < 8; frame++) {
        classify(frame);
        OK(covarium_enrol(&cv, "new"));
        FAILS(ORDER, covarium_enrol(&cv, "new"));
    }
    CHECK(!strcmp(classify(8), "new") && !strcmp(covarium_label(&cv, MODEL_CLASSES), "new"));
    FAILS(TOO_SMALL, covarium_enrol(&cv, "new"));
    FAILS(ARGUMENT, covarium_enrol(&cv, ""));
    FAILS(ARGUMENT, covarium_enrol(&cv, "\xFF"));

    uint8_t saved[sizeof classes];
    size_t length;
    FAILS(TOO_SMALL, covarium_save(&cv, NULL, 0, &length));
    FAILS(ARGUMENT, covarium_save(&cv, classes, sizeof classes, &length));
    OK(covarium_save(&cv, saved, sizeof saved, &length));
    classify(8);
    OK(covarium_forget(&cv, result.label));
    FAILS(NOT_ENROLLED, covarium_forget(&cv, "new"));
    OK(covarium_restore(&cv, saved, length));
    FAILS(DAMAGED, covarium_restore(&cv, saved, length - 1));
    CHECK(!strcmp(classify(8), "new"));

    covarium_flash_t flash = {chip, sizeof chip, 512, read_chip, write_chip, erase_chip};
    covarium_status_t status = COVARIUM_ERROR_FLASH;
    for (int steps = 0; status == COVARIUM_ERROR_FLASH; steps++) {
        memset(chip, 0xFF, sizeof chip);
        OK(covarium_restore(&cv, saved, length));
        power = steps;
        status = covarium_flash_save(&cv, &flash);
        restart_with_no_classes();
        OK(covarium_flash_restore(&cv, &flash));
        CHECK(!strcmp(classify(8), "new") == (steps >= STEPS_A_HALF));
        CHECK((status == COVARIUM_OK) == (steps == 2 * STEPS_A_HALF));
    }
    power = 99;
    OK(covarium_enrol_start(&cv, classes, COVARIUM_ENROL_BYTES));
    FAILS(TOO_SMALL, covarium_flash_restore(&cv, &flash));
    FAILS(ORDER, covarium_flash_save(&cv, &flash));
    classify(8);
    OK(covarium_restart(&cv));
    FAILS(ORDER, covarium_enrol(&cv, "new"));
    OK(covarium_flash_erase(&cv, &flash));
    OK(covarium_flash_restore(&cv, &flash));
    CHECK(strcmp(classify(8), "new"));
    flash.page_bytes = 0;
    FAILS(ARGUMENT, covarium_flash_save(&cv, &flash));
    storing_where_blank_pages_fault(saved, length);
}

int main(void) {
    CHECK(fread(frames, sizeof frames, 1, fopen("frames.raw", "rb")) == 1);
    calls_out_of_order();
    bad_pointers();
    bad_values();
    bad_frames_get_no_class();
    enrolling_and_storing();
    printf("%d failures\n", failures);
    return failures;
}
