// What the two files of the Llama pass share. The structs are mirrored in llama.py.

#include "kernel.h"

// A cache's keys lie across the vector lanes, BLOCK at a time, so that a single row fills them.
enum { BLOCK = LANES, QUERIES = 6 };

typedef struct {
    Half *keys;             // [L, key heads, slots / BLOCK, D, BLOCK]
    Half *values;           // [L, key heads, slots, D]
    const uint8_t *visible; // [count, slots]
    Int slots, first, count;
} Rows;

typedef struct {
    Int heads, key_heads, width; // width is D
} Heads;

void keep_row(const Heads *heads, const Rows *rows, Int depth, Int slot, const float *rotation, float *qkv);
void attend_rows(const Heads *heads, const Rows *rows, Int depth, Int key_head, Int query, const float *qkv,
                 float *out, float *room);
