// ModernBERT's layers and its head, as backends/pytorch/network.py defines them.

#include "kernel.h"

typedef struct {
    const float *attention_norm, *mlp_norm; // the first may be null
    Matrix qkv, out, up, down;
    Int local;
} Layer;

typedef struct {
    const float *final_norm, *dense, *norm;
    Matrix vocabulary;
} Head;

// One call's rows, and room for what is computed on the way.
typedef struct {
    float *x;            // [rows, W]
    float *qkv;          // [rows, 3 * W]; it may be `wide` unless a layer is run in halves
    float *wide, *mixed; // [rows, the widest product], [rows, W]
    Quantized quantized;
    const Canvas *canvases;
    Int tiles, heads, head_width, window;
    float *room; // so much for each thread
    Int room_size, members;
    double eps;
} Pass;

static void normalize(const float *x, const float *weight, Int width, float eps, float *to) {
    Floats sum = all(0), squares = all(0);
    for (Int i = 0; i < width; i += 8) sum += load(x + i);
    float mean = total(sum) / width;
    for (Int i = 0; i < width; i += 8) squares += (load(x + i) - mean) * (load(x + i) - mean);
    float scale = 1 / __builtin_sqrtf(total(squares) / width + eps);
    for (Int i = 0; i < width; i += 8) store(to + i, (load(x + i) - mean) * scale * load(weight + i));
}

// By formula 7.1.26 of Abramowitz and Stegun, whose error is below 2e-7.
static inline Floats gelu(Floats x) {
    Floats z = magnitude(x) * 0.70710678f, t = 1 / (1 + 0.3275911f * z);
    Floats series = t * (0.254829592f +
                         t * (-0.284496736f + t * (1.421413741f + t * (-1.453152027f + t * 1.061405429f))));
    return larger(x, all(0)) - 0.5f * magnitude(x) * series * exponential(-z * z);
}

static void normalize_rows(Member *me, Pass *pass, const float *x, const float *weight, Int width,
                           float *room) {
    SHARED_ROWS(me, row, pass->quantized.rows) {
        if (weight) normalize(x + row * width, weight, width, pass->eps, room);
        quantize(weight ? room : x + row * width, width, &pass->quantized, row);
    }
}

static float *own_room(Pass *pass) {
    return pass->room + pass->room_size * __atomic_fetch_add(&pass->members, 1, __ATOMIC_RELAXED);
}

// A layer's halves: up to where its keys and values are kept, and from there on.
enum { KEYS = 1, REST = 2 };

// Takes `x` through `count` layers, or through one half of a single layer.
EXPORT void layers(Team *team, Pass *pass, const Layer *stack, Int count, Int halves) {
    Member member = join(team), *me = &member;
    Quantized *quantized = &pass->quantized;
    Int rows = quantized->rows, width = stack->qkv.inputs, tiles = pass->tiles;
    float *room = own_room(pass);

    for (Int depth = 0; depth < count; depth++) {
        const Layer *layer = stack + depth;
        Attention at = {depth, layer->local, pass->window, pass->heads, pass->head_width};
        if (halves & KEYS) {
            normalize_rows(me, pass, pass->x, layer->attention_norm, width, room);
            multiply(me, quantized, &layer->qkv, pass->qkv, 0);
            SHARED_ROWS(me, row, rows) {
                const Canvas *canvas = pass->canvases;
                while (row >= canvas->first + canvas->count) canvas++;
                keep(&at, canvas, pass->qkv, row - canvas->first);
            }
        }
        if (!(halves & REST)) break;
        SHARED(me, task, tiles * at.heads) {
            const Canvas *canvas = pass->canvases;
            Int tile = task % tiles;
            while (tile >= parts(canvas->count, TILE)) tile -= parts(canvas++->count, TILE);
            attend(&at, canvas, task / tiles, tile * TILE, pass->qkv, pass->mixed, room);
        }
        normalize_rows(me, pass, pass->mixed, 0, width, room);
        multiply(me, quantized, &layer->out, pass->x, 1);

        Int inner = layer->down.inputs;
        normalize_rows(me, pass, pass->x, layer->mlp_norm, width, room);
        multiply(me, quantized, &layer->up, pass->wide, 0);
        SHARED_ROWS(me, row, rows) {
            const float *gate = pass->wide + row * 2 * inner;
            for (Int i = 0; i < inner; i += 8) store(room + i, gelu(load(gate + i)) * load(gate + inner + i));
            quantize(room, inner, quantized, row);
        }
        multiply(me, quantized, &layer->down, pass->x, 1);
    }
    wait_for(team, me->end);
}

// From the states `x`, which it overwrites, to probabilities [rows, vocabulary].
EXPORT void head(Team *team, Pass *pass, const Head *head, float *out) {
    Member member = join(team), *me = &member;
    Int rows = pass->quantized.rows, width = head->vocabulary.inputs, size = head->vocabulary.outputs;
    float *room = own_room(pass);
    SHARED_ROWS(me, row, rows)
        normalize(pass->x + row * width, head->final_norm, width, pass->eps, pass->x + row * width);
    SHARED(me, task, width / 16) {
        for (Int row = 0; row < rows; row++) {
            for (Int column = 16 * task; column < 16 * task + 16; column += 8) {
                Floats sums[8] = {0}, y;
                for (Int i = 0; i < width; i += 8)
                    for (int n = 0; n < 8; n++)
                        sums[n] +=
                            load(pass->x + row * width + i) * load(head->dense + (column + n) * width + i);
                for (int n = 0; n < 8; n++) y[n] = total(sums[n]);
                store(pass->mixed + row * width + column, gelu(y));
            }
        }
    }
    normalize_rows(me, pass, pass->mixed, head->norm, width, room);
    multiply(me, &pass->quantized, &head->vocabulary, out, 0);
    SHARED(me, row, rows) softmax(out + row * size, size);
    wait_for(team, me->end);
}
