/* The model has a region of its own, which can be written without touching the program. */
INCLUDE board.x

_model_start = ORIGIN(MODEL);
_model_end = ORIGIN(MODEL) + LENGTH(MODEL);
