// A whole pass through Llama or Qwen2 layers, as engine/backends/pytorch/llama.py defines it.

#include "llama.h"

// A matrix whose inputs are smoothed and rotated first (see llama_weights.py), and the adapter beside it.
typedef struct {
    Matrix matrix;
    const float *smoothing; // [inputs]
    const Half *a, *b;      // [roles, rank, inputs] and [roles, rank, outputs]; or null
} Projection;

typedef struct {
    const float *attention_norm, *mlp_norm;
    Projection qkv, out, up, down;
} LlamaLayer;

typedef struct {
    const LlamaLayer *layers;
    const float *final_norm;
    Projection vocabulary;
    const Half *outputs; // [vocabulary, W]: the same matrix, exactly
    const float *centre; // [W]: what was taken off each of its rows before they were quantized
    Heads heads;
    Int depth, rank;
    double eps;
} Llama;

typedef struct {
    float *x, *wide, *mixed; // [rows, W], [rows, the widest product], [rows, H * D or W]
    Quantized quantized, asked;
    const Rows *canvases;
    const int32_t *slots, *wanted;
    const uint8_t *roles;
    const float *rotation; // [rows, D]: cosines, then sines
    float *probabilities;  // [wanted rows, vocabulary]
    float *room;           // so much for each thread
    Int room_size, members, tiles;
} LlamaPass;

enum { RANKS = TOGETHER > 1 ? 8 : 4, EXACT_LOGITS = 48 };
static const float EXACT_WITHIN = 4;

static void rms_norm(const float *x, const float *weight, Int width, float eps, float *to) {
    Floats squares = all(0);
    for (Int i = 0; i < width; i += LANES) squares += load(x + i) * load(x + i);
    float scale = 1 / __builtin_sqrtf(total(squares) / width + eps);
    for (Int i = 0; i < width; i += LANES) store(to + i, load(x + i) * scale * load(weight + i));
}

INLINE Floats silu(Floats x) {
    Floats small = exponential(-magnitude(x));
    return (larger(x, all(0)) - larger(-x, all(0)) * small) / (1 + small);
}

// Multiplies each 64 values by a Hadamard matrix, after smoothing them.
static void hadamard(const float *x, const float *smoothing, Int inputs, float *to) {
    const Ints lanes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
// Of two lanes that are so far apart, the first becomes their sum and the second their difference.
#define BUTTERFLY(y, far) y = y * (1 - as_floats(lanes & far) * (2.f / far)) + SWAPPED(y, far)
    for (Int i = 0; i < inputs; i += 64) {
        Floats v[4];
        for (int n = 0; n < 4; n++) {
            v[n] = load(x + i + LANES * n) * load(smoothing + i + LANES * n);
            BUTTERFLY(v[n], 1), BUTTERFLY(v[n], 2), BUTTERFLY(v[n], 4), BUTTERFLY(v[n], 8);
        }
        Floats a = v[0] + v[1], b = v[0] - v[1], c = v[2] + v[3], d = v[2] - v[3];
        store(to + i, a + c), store(to + i + 16, b + d), store(to + i + 32, a - c), store(to + i + 48, b - d);
    }
}

// Adds b (a x) to `out`.
static void adapt(const Half *a, const Half *b, Int rank, const float *x, Int inputs, float *out, Int outputs) {
    for (Int first = 0; first < rank; first += RANKS, a += RANKS * inputs, b += RANKS * outputs) {
        Floats low[RANKS] = {0};
        for (Int i = 0; i < inputs; i += LANES)
            for (int n = 0; n < RANKS; n++) low[n] += load(x + i) * load_halves(a + n * inputs + i);
        for (int n = 0; n < RANKS; n++) low[n] = all(total(low[n]));
        for (Int i = 0; i < outputs; i += LANES) {
            Floats y = load(out + i);
            for (int n = 0; n < RANKS; n++) y += low[n] * load_halves(b + n * outputs + i);
            store(out + i, y);
        }
    }
}

// Readies one row's input `x` for a product that will be added to `out`. It overwrites `x`.
static void feed(const Llama *model, LlamaPass *pass, const Projection *by, Int row, float *x, float *out,
                 int clear) {
    Int inputs = by->matrix.inputs, outputs = by->matrix.outputs, role = pass->roles[row];
    out += row * outputs;
    for (Int i = 0; clear && i < outputs; i += LANES) store(out + i, all(0));
    if (role && by->a) {
        Int first = (role - 1) * model->rank;
        adapt(by->a + first * inputs, by->b + first * outputs, model->rank, x, inputs, out, outputs);
    }
    hadamard(x, by->smoothing, inputs, x);
    quantize(x, inputs, &pass->quantized, row);
}

// Four rows fill one cache line of the quantized activations, but a few rows must still be shared.
#define EACH_ROW(me, row, rows)                                                                              \
    SHARED(me, task, parts(rows, rows > 12 ? 4 : 1))                                                         \
        for (Int size = rows > 12 ? 4 : 1, row = size * task; row < least(rows, size * task + size); row++)

// Computes the likeliest logits again from the exact weights, and turns all into probabilities.
static void finish_row(const Llama *model, const float *features, float *logits) {
    Int width = model->vocabulary.matrix.inputs, size = model->vocabulary.matrix.outputs, exact = 0;
    Floats peaks = all(-1e30f);
    for (Int i = 0; i < size; i += LANES) peaks = larger(peaks, load(logits + i));
    float peak = largest(peaks);
    for (Int i = 0; i < size && exact < EXACT_LOGITS; i += LANES) {
        if (largest(load(logits + i)) < peak - EXACT_WITHIN) continue;
        for (Int token = i; token < i + LANES; token++) {
            if (logits[token] < peak - EXACT_WITHIN) continue;
            Floats y = all(0);
            for (Int j = 0; j < width; j += LANES)
                y += load(features + j) * (load_halves(model->outputs + token * width + j) - load(model->centre + j));
            logits[token] = total(y), exact++;
        }
    }
    softmax(logits, size);
}

EXPORT void llama_pass(Team *team, LlamaPass *pass, const Llama *model) {
    Member member = join(team), *me = &member;
    Quantized *quantized = &pass->quantized;
    const Heads *heads = &model->heads;
    Int rows = quantized->rows, asked = pass->asked.rows, width = model->vocabulary.matrix.inputs;
    Int group = heads->heads / heads->key_heads;
    float *room = pass->room + pass->room_size * __atomic_fetch_add(&pass->members, 1, __ATOMIC_RELAXED);

    for (Int depth = 0; depth < model->depth; depth++) {
        const LlamaLayer *layer = model->layers + depth;
        EACH_ROW(me, row, rows) {
            rms_norm(pass->x + row * width, layer->attention_norm, width, model->eps, room);
            feed(model, pass, &layer->qkv, row, room, pass->wide, 1);
        }
        multiply(me, quantized, &layer->qkv.matrix, pass->wide, 1);
        SHARED(me, task, parts(rows, BLOCK)) {
            const Rows *canvas = pass->canvases;
            for (Int row = task * BLOCK; row < least(rows, task * BLOCK + BLOCK); row++) {
                while (row >= canvas->first + canvas->count) canvas++;
                keep_row(heads, canvas, depth, pass->slots[row], pass->rotation + row * heads->width,
                         pass->wide + row * layer->qkv.matrix.outputs);
            }
        }
        if (!asked && depth == model->depth - 1) break;
        SHARED(me, task, pass->tiles * heads->key_heads) {
            const Rows *canvas = pass->canvases;
            Int tile = task % pass->tiles;
            while (tile >= parts(canvas->count * group, QUERIES)) tile -= parts(canvas++->count * group, QUERIES);
            attend_rows(heads, canvas, depth, task / pass->tiles, tile * QUERIES, pass->wide, pass->mixed, room);
        }
        EACH_ROW(me, row, rows)
            feed(model, pass, &layer->out, row, pass->mixed + row * layer->out.matrix.inputs, pass->x, 0);
        multiply(me, quantized, &layer->out.matrix, pass->x, 1);

        Int inner = layer->down.matrix.inputs;
        EACH_ROW(me, row, rows) {
            rms_norm(pass->x + row * width, layer->mlp_norm, width, model->eps, room);
            feed(model, pass, &layer->up, row, room, pass->wide, 1);
        }
        multiply(me, quantized, &layer->up.matrix, pass->wide, 1);
        EACH_ROW(me, row, rows) {
            const float *gate = pass->wide + row * 2 * inner;
            for (Int i = 0; i < inner; i += LANES) store(room + i, silu(load(gate + i)) * load(gate + inner + i));
            feed(model, pass, &layer->down, row, room, pass->x, 0);
        }
        multiply(me, quantized, &layer->down.matrix, pass->x, 1);
    }
    if (asked) {
        EACH_ROW(me, row, asked) {
            float *features = pass->mixed + row * width;
            rms_norm(pass->x + pass->wanted[row] * width, model->final_norm, width, model->eps, features);
            hadamard(features, model->vocabulary.smoothing, width, room);
            quantize(room, width, &pass->asked, row);
        }
        multiply(me, &pass->asked, &model->vocabulary.matrix, pass->probabilities, 0);
        SHARED(me, row, asked)
            finish_row(model, pass->mixed + row * width, pass->probabilities + row * model->vocabulary.matrix.outputs);
    }
    wait_for(team, me->end);
}

// One projection by itself, for training. It overwrites `x`.
EXPORT void project(Team *team, float *x, Quantized *room, const Projection *by, float *out) {
    Member member = join(team), *me = &member;
    Int inputs = by->matrix.inputs;
    EACH_ROW(me, row, room->rows) {
        hadamard(x + row * inputs, by->smoothing, inputs, x + row * inputs);
        quantize(x + row * inputs, inputs, room, row);
    }
    multiply(me, room, &by->matrix, out, 0);
    wait_for(team, me->end);
}
