// Attention over a cache in half precision. The heads that share a key head are computed together, so each
// key is read once for all of them.

#include "llama.h"

typedef uint64_t EightFlags __attribute__((aligned(1)));

// Rotates a row's queries and keys in place, and stores its keys and values.
void keep_row(const Heads *heads, const Rows *rows, Int depth, Int slot, const float *rotation, float *qkv) {
    Int width = heads->width, half = width / 2;
    for (Int head = 0; head < heads->heads + heads->key_heads; head++) {
        float *x = qkv + head * width, scale = head < heads->heads ? 1 / __builtin_sqrtf(width) : 1;
        for (Int i = 0; i < half; i++) {
            float a = x[i], b = x[half + i], cos = rotation[i] * scale, sin = rotation[half + i] * scale;
            x[i] = a * cos - b * sin, x[half + i] = b * cos + a * sin;
        }
    }
    for (Int head = 0; head < heads->key_heads; head++) {
        const float *key = qkv + (heads->heads + head) * width, *value = key + heads->key_heads * width;
        Int plane = (depth * heads->key_heads + head) * rows->slots;
        Half *keys = rows->keys + (plane + slot - slot % BLOCK) * width + slot % BLOCK;
        for (Int i = 0; i < width; i += LANES) {
            Half halves[LANES];
            store_halves(halves, load(key + i));
            for (int n = 0; n < LANES; n++) keys[(i + n) * BLOCK] = halves[n];
            store_halves(rows->values + (plane + slot) * width + i, load(value + i));
        }
    }
}

// `count` is a constant wherever this is inlined, which keeps the sums in registers.
INLINE void attend_tile(const int count, Int width, Int slots, const Half *keys, const Half *values,
                        const float *const *queries, const uint8_t *const *visible, float *const *out,
                        float *room) {
    int32_t *blocks = (int32_t *)room, seen = 0;
    float *across = room + parts(slots / BLOCK, 16) * 16; // [D, count]
    float *scores = across + width * QUERIES;             // [seen, count, BLOCK]
    for (Int i = 0; i < width; i++)
        for (int q = 0; q < count; q++) across[i * count + q] = queries[q][i];
    for (Int slot = 0; slot < slots; slot += BLOCK) {
        uint64_t any = 0;
        for (int q = 0; q < count; q++)
            any |= *(const EightFlags *)(visible[q] + slot) | *(const EightFlags *)(visible[q] + slot + 8);
        blocks[seen] = slot, seen += any != 0;
    }

    Floats peaks[QUERIES], totals[QUERIES];
    for (int q = 0; q < count; q++) peaks[q] = all(-1e30f), totals[q] = all(0);
    for (Int n = 0; n < seen; n += TOGETHER) {
        Int at[TOGETHER], next[TOGETHER]; // past the end, the last block is repeated
        for (int t = 0; t < TOGETHER; t++)
            at[t] = blocks[least(n + t, seen - 1)], next[t] = blocks[least(n + TOGETHER + t, seen - 1)];
        Floats sums[QUERIES][TOGETHER] = {0};
        for (Int i = 0; i < width; i += 2) {
            for (int t = 0; t < TOGETHER; t++)
                prefetch(keys + next[t] * width + i * BLOCK), prefetch_for_later(values + at[t] * width + i * BLOCK);
            for (Int j = i; j < i + 2; j++)
                for (int t = 0; t < TOGETHER; t++) {
                    Floats key = load_halves(keys + at[t] * width + j * BLOCK);
                    for (int q = 0; q < count; q++) sums[q][t] += key * across[j * count + q];
                }
        }
#pragma clang loop unroll(full)
        for (int t = 0; t < TOGETHER; t++)
            for (int q = 0; q < count; q++) {
                Floats score = sums[q][t] + only(where_zero(visible[q] + at[t]), all(-1e30f));
                store(scores + (least(n + t, seen - 1) * count + q) * BLOCK, score);
                peaks[q] = larger(peaks[q], score);
            }
    }
    for (int q = 0; q < count; q++) peaks[q] = all(largest(peaks[q]));
    for (Int n = 0; n < seen; n++)
        for (int q = 0; q < count; q++) {
            float *at = scores + (n * count + q) * BLOCK;
            Floats weight = exponential(load(at) - peaks[q]);
            store(at, weight), totals[q] += weight;
        }

    for (Int i = 0; i < width; i += TOGETHER * LANES) {
        Int at[TOGETHER];
        for (int t = 0; t < TOGETHER; t++) at[t] = least(i + t * LANES, width - LANES);
        Floats sums[QUERIES][TOGETHER] = {0};
        for (Int n = 0; n < seen; n++) {
            const Half *value = values + blocks[n] * width;
            const float *weights = scores + n * count * BLOCK;
#pragma clang loop unroll_count(2)
            for (int key = 0; key < BLOCK; key++, value += width)
                for (int t = 0; t < TOGETHER; t++) {
                    Floats part = load_halves(value + at[t]);
                    for (int q = 0; q < count; q++) sums[q][t] += part * weights[q * BLOCK + key];
                }
        }
#pragma clang loop unroll(full)
        for (int q = 0; q < count; q++)
            for (int t = 0; t < TOGETHER; t++) store(out[q] + at[t], sums[q][t] * (1 / total(totals[q])));
    }
}

// A key head's queries are numbered row by row. This does up to QUERIES of them, from `query` on.
void attend_rows(const Heads *heads, const Rows *rows, Int depth, Int key_head, Int query, const float *qkv,
                 float *out, float *room) {
    Int width = heads->width, group = heads->heads / heads->key_heads, last = rows->count * group - 1;
    Int plane = (depth * heads->key_heads + key_head) * rows->slots * width;
    const float *queries[QUERIES];
    const uint8_t *visible[QUERIES];
    float *results[QUERIES];
    for (int q = 0; q < QUERIES; q++) { // a short tile repeats its last query
        Int row = least(query + q, last) / group, head = key_head * group + least(query + q, last) % group;
        queries[q] = qkv + ((rows->first + row) * (heads->heads + 2 * heads->key_heads) + head) * width;
        results[q] = out + ((rows->first + row) * heads->heads + head) * width;
        visible[q] = rows->visible + row * rows->slots;
    }
    const Half *keys = rows->keys + plane, *values = rows->values + plane;
    if (last - query < QUERIES / 2)
        attend_tile(QUERIES / 2, width, rows->slots, keys, values, queries, visible, results, room);
    else
        attend_tile(QUERIES, width, rows->slots, keys, values, queries, visible, results, room);
}
