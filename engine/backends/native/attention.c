// Attention as backends/pytorch/attention.py defines it, for one head and TILE rows at a time.
//
// The rows lie across the vector lanes. So keys and values are read as they are stored, in any number, and
// the softmax needs no sum across lanes.

#include "kernel.h"

// A key that some row of the tile sees. structs.py knows its size.
typedef struct {
    Floats scores[2];
    const float *key, *value;
} Seen;

static inline void rotate(const float *x, const float *by, Int width, float *to) {
    for (Int i = 0, half = width / 2; i < half; i += 8) {
        Floats a = load(x + i), b = load(x + half + i), cos = load(by + i), sin = load(by + half + i);
        store(to + i, a * cos - b * sin);
        store(to + half + i, b * cos + a * sin);
    }
}

static inline const float *rotation(const Attention *at, const Canvas *canvas, Int moved, Int row) {
    return canvas->rotation + ((2 * at->local + moved) * canvas->count + row) * at->width;
}

// Where a head's keys (0) or values (1) start, in rows.
static inline Int plane(const Attention *at, Int part, Int head, Int rows) {
    return ((2 * at->depth + part) * at->heads + head) * rows;
}

// Stores one row's rotated keys and its values in the canvas.
void keep(const Attention *at, const Canvas *canvas, const float *qkv, Int row) {
    Int width = at->width, every = at->heads * width, rows = canvas->rows;
    const float *key = qkv + ((canvas->first + row) * 3 + 1) * every;
    float *own = canvas->own + (canvas->settled + row) * width;
    for (Int head = 0; head < at->heads; head++, key += width) {
        rotate(key, rotation(at, canvas, 0, row), width, own + plane(at, 0, head, rows) * width);
        for (Int i = 0; i < width; i += 8)
            store(own + plane(at, 1, head, rows) * width + i, load(key + every + i));
    }
}

// Lists the keys [from, to) that a row at one of `rows` sees, each with scores of 0 or minus infinity.
static Seen *list(Seen *seen, const Attention *at, const int32_t *rows, Int count, const float *keys,
                  Int stride, Int from, Int to, const int32_t *places, const uint8_t *visible,
                  Int visible_stride) {
    int32_t limit = at->local ? at->window : INT32_MAX;
    const Ints lanes = {0, 1, 2, 3, 4, 5, 6, 7};
    for (Int n = from; n < to; n++) {
        int32_t place = places ? places[n] : n;
        Ints hidden[2];
        for (int half = 0; half < 2; half++) {
            hidden[half] = __builtin_elementwise_abs(load_ints(rows + 8 * half) - place) > limit;
            hidden[half] |= lanes >= (int32_t)count - 8 * half;
            if (visible) hidden[half] |= where_zero(visible + n * visible_stride + 8 * half);
            seen->scores[half] = only(hidden[half], all(-1e30f));
        }
        seen->key = keys + n * at->width, seen->value = seen->key + stride;
        seen += !everywhere(hidden[0] & hidden[1]);
    }
    return seen;
}

// Adds the products with the tile's queries, rotated for the suffix if `moved`.
static void score(Seen *seen, Seen *end, const Attention *at, const Canvas *canvas, Int moved, Int row,
                  const float *q, float *room) {
    if (seen == end) return;
    Int width = at->width, count = least(TILE, canvas->count - row);
    float *across = room, *one = room + width * TILE, scale = 1 / __builtin_sqrtf(width);
    for (Int i = 0; i < width * TILE; i += 8) store(across + i, all(0));
    for (Int lane = 0; lane < count; lane++) {
        rotate(q + lane * 3 * at->heads * width, rotation(at, canvas, moved, row + lane), width, one);
        for (Int i = 0; i < width; i++) across[i * TILE + lane] = one[i] * scale;
    }
    for (int n = 0; n < 5; n++) end[n] = end[-1];
    for (; seen < end; seen += 6) {
        Floats sums[6][2];
        const float *keys[6];
        for (int n = 0; n < 6; n++)
            keys[n] = seen[n].key, sums[n][0] = seen[n].scores[0], sums[n][1] = seen[n].scores[1];
        for (Int i = 0; i < width; i += 16) {
            for (int n = 0; n < 6; n++) { // a context is seldom in the cache
                prefetch(keys[n] + 12 * width + i);
                prefetch_for_later(seen[n].value + i);
            }
#pragma clang loop unroll_count(2)
            for (Int j = i; j < i + 16; j++) {
                Floats low = load(across + j * TILE), high = load(across + j * TILE + 8);
                for (int n = 0; n < 6; n++) sums[n][0] += low * keys[n][j], sums[n][1] += high * keys[n][j];
            }
        }
        for (int n = 0; n < 6; n++) seen[n].scores[0] = sums[n][0], seen[n].scores[1] = sums[n][1];
    }
}

// Writes the head's part of `out` [rows of the pass, H * D], for the canvas's rows from `row` on.
void attend(const Attention *at, const Canvas *canvas, Int head, Int row, const float *qkv, float *out,
            float *room) {
    Int width = at->width, every = at->heads * width, count = least(TILE, canvas->count - row);
    Int length = canvas->length, rows = canvas->rows, reach = at->local ? at->window : length + rows;
    const float *q = qkv + (canvas->first + row) * 3 * every + head * width;
    Stretch kept = canvas->context ? canvas->context[at->depth] : (Stretch){canvas->own, 0, 0};
    const float *around = kept.keys + (head * kept.length - kept.first) * width;
    Int here = canvas->settled + row;
    const int32_t *own = canvas->places + here;
    Seen *first = (Seen *)(room + width * (TILE + 8)), *end = first;

    end = list(end, at, own, count, around, kept.length * every, most(0, canvas->start - reach),
               canvas->start, 0, 0, 0);
    end = list(end, at, own, count, canvas->own + plane(at, 0, head, rows) * width, rows * every,
               canvas->visible ? 0 : most(0, here - reach),
               canvas->visible ? rows : least(rows, here + TILE + reach), canvas->places,
               canvas->visible ? canvas->visible + row : 0, canvas->count);
    score(first, end, at, canvas, 0, row, q, room);
    Seen *suffix = end;
    end = list(end, at, canvas->moved + row, count, around, kept.length * every, canvas->stop,
               least(length, canvas->stop + reach), 0, 0, 0);
    score(suffix, end, at, canvas, 1, row, q, room);

    Floats shares[2];
    for (int half = 0; half < 2; half++) {
        Floats peak = all(-1e30f), sum = all(0);
        for (Seen *seen = first; seen < end; seen++) peak = larger(peak, seen->scores[half]);
        for (Seen *seen = first; seen < end; seen++)
            sum += seen->scores[half] = exponential(seen->scores[half] - peak);
        shares[half] = 1 / sum;
    }
    // Four rows by sixteen columns at a time.
    for (Int lane = 0; lane < count; lane += 4) {
        for (Int i = 0; i < width; i += 16) {
            Floats sums[4][2] = {0};
            for (Seen *seen = first; seen < end; seen++) {
                Floats low = load(seen->value + i), high = load(seen->value + i + 8);
                const float *weights = (const float *)seen->scores + lane;
                for (int n = 0; n < 4; n++) sums[n][0] += low * weights[n], sums[n][1] += high * weights[n];
            }
            for (int n = 0; n < 4; n++) {
                if (lane + n >= count) break;
                float *to = out + (canvas->first + row + lane + n) * every + head * width + i;
                float share = ((const float *)shares)[lane + n];
                store(to, sums[n][0] * share), store(to + 8, sums[n][1] * share);
            }
        }
    }
}
