// The int8 matrix product, with a scale for each output and each row.
//
// AVX2 multiplies bytes into 16-bit sums, and widening those costs a second multiplication. So eight products
// are added before each widening, and `quantize` picks a scale at which such a sum cannot overflow. For real
// activations that is seldom coarser than the scale that their largest value needs anyway.
// Other processors use the same scale, so that all compute the same.

#include "kernel.h"

// 32767 / 127, less what rounding eight values can add.
static const float SUM_LIMIT = 253.5f;

static inline Floats lane_sums(Floats a, Floats b) {
    Floats sums = a + b;
    sums += swap_halves(sums);
    return sums + swap_lanes(sums);
}

void quantize(const float *x, Int inputs, Quantized *to, Int row) {
    Floats peak = all(1e-20f), sums = all(0), zero = all(0);
    for (Int i = 0; i < inputs; i += 16) {
        Floats a = load(x + i), b = load(x + i + 8);
        peak = larger(peak, larger(magnitude(a), magnitude(b)));
        Floats up = lane_sums(larger(a, zero), larger(b, zero));
        sums = larger(sums, larger(up, lane_sums(larger(-a, zero), larger(-b, zero))));
    }
    float scale = largest(larger(peak / 127, sums / SUM_LIMIT)), inverse = 1 / scale;
    Int first = row - row % CHUNK, rows = least(CHUNK, to->rows - first);
    int8_t *levels = to->levels + first * inputs + (row - first) * 16;
    Ints sum = {0};
    for (Int i = 0; i < inputs; i += 16, levels += rows * 16) {
        Ints a = rounded(load(x + i) * inverse), b = rounded(load(x + i + 8) * inverse);
        sum += a + b;
        store_bytes(levels, a, b);
    }
    to->scales[row] = scale;
    to->sums[row] = (int32_t)total(as_floats(sum));
}

// With `add`, the product is added to what `out` holds.
void multiply(Member *me, const Quantized *x, const Matrix *matrix, float *out, int add) {
    Int inputs = matrix->inputs, outputs = matrix->outputs;
    Int step = outputs > 8192 ? 512 : outputs > 1024 ? 128 : 64;
    _Alignas(64) Ints sums[CHUNK * 2];
    SHARED(me, task, parts(outputs, step)) {
        for (Int first = 0; first < x->rows; first += CHUNK) {
            Int rows = least(CHUNK, x->rows - first);
            for (Int column = task * step; column < least(outputs, (task + 1) * step); column += 16) {
                for (Int i = 0; i < 2 * rows; i++) // takes back the 64 in each weight
                    sums[i] = (Ints){0} - 64 * x->sums[first + i / 2];
                const uint8_t *weights = matrix->levels + column * inputs;
                if (me->team->vnni)
                    panel_vnni(weights, x->levels + first * inputs, inputs, rows, (int32_t *)sums);
                else
                    panel(weights, x->levels + first * inputs, inputs, rows, (int32_t *)sums);
                for (Int i = 0; i < 2 * rows; i++) {
                    Int row = first + i / 2, at = column + i % 2 * 8;
                    Floats y = as_floats(sums[i]) * load(matrix->scales + at) * x->scales[row];
                    if (matrix->bias) y += load(matrix->bias + at);
                    store(out + row * outputs + at, add ? y + load(out + row * outputs + at) : y);
                }
            }
        }
    }
}

EXPORT void product(Team *team, const float *x, Quantized *room, const Matrix *matrix, float *out) {
    Member me = join(team);
    SHARED_ROWS(&me, row, room->rows) quantize(x + row * matrix->inputs, matrix->inputs, room, row);
    multiply(&me, room, matrix, out, 0);
    wait_for(team, me.end);
}

#ifdef _WIN32
// What a C library would bring.
int _fltused;
int DllMainCRTStartup(void *module, unsigned reason, void *reserved) { return 1; }
void *memset(void *start, int value, __SIZE_TYPE__ size) {
    for (char *at = start; size--;) *at++ = value;
    return start;
}
#endif
