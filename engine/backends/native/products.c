// The int8 matrix product, with a scale for each output and each row.
//
// AVX2 multiplies bytes into 16-bit sums, and widening those costs a second multiplication. So eight products
// are added before each widening, and `quantize` picks a scale at which such a sum cannot overflow. For real
// activations that is seldom coarser than the scale that their largest value needs anyway.
// Other processors use the same scale, so that all compute the same.

#include "kernel.h"

// 32767 / 127, less what rounding eight values can add.
static const float SUM_LIMIT = 253.5f;

// The sums of those eight inputs whose products AVX2 adds up.
INLINE Floats lane_sums(Floats x) {
    x += SWAPPED(x, 8), x += SWAPPED(x, 4);
    return x + SWAPPED(x, 1);
}

void quantize(const float *x, Int inputs, Quantized *to, Int row) {
    Floats peak = all(1e-20f), sums = all(0), zero = all(0);
    for (Int i = 0; i < inputs; i += 16) {
        Floats y = load(x + i);
        peak = larger(peak, magnitude(y));
        sums = larger(sums, larger(lane_sums(larger(y, zero)), lane_sums(larger(-y, zero))));
    }
    float scale = largest(larger(peak / 127, sums / SUM_LIMIT)), inverse = 1 / scale;
    Int first = row - row % CHUNK, rows = least(CHUNK, to->rows - first);
    int8_t *levels = to->levels + first * inputs + (row - first) * 16;
    Ints sum = {0};
    for (Int i = 0; i < inputs; i += 16, levels += rows * 16) {
        Ints y = rounded(load(x + i) * inverse);
        sum += y;
        store_bytes(levels, y);
    }
    to->scales[row] = scale;
    to->sums[row] = (int32_t)total(as_floats(sum));
}

// With `add`, the product is added to what `out` holds.
void multiply(Member *me, const Quantized *x, const Matrix *matrix, float *out, int add) {
    Int inputs = matrix->inputs, outputs = matrix->outputs;
    Int step = outputs > 8192 ? 512 : outputs > 1024 ? 128 : 64;
    Ints sums[CHUNK][TOGETHER];
    SHARED(me, task, parts(outputs, step)) {
        for (Int first = 0; first < x->rows; first += CHUNK) {
            Int rows = least(CHUNK, x->rows - first);
            for (Int column = task * step; column < least(outputs, (task + 1) * step); column += TOGETHER * LANES) {
                const uint8_t *weights[TOGETHER]; // past the end, the last panel is repeated
                for (int t = 0; t < TOGETHER; t++)
                    weights[t] = matrix->levels + least(column + t * LANES, outputs - LANES) * inputs;
                for (Int i = 0; i < rows; i++) // takes back the 64 in each weight
                    for (int t = 0; t < TOGETHER; t++) sums[i][t] = (Ints){0} - 64 * x->sums[first + i];
                panels(weights, x->levels + first * inputs, inputs, rows, sums);
                for (Int row = first; row < first + rows; row++)
                    for (Int t = 0, at = column; t < TOGETHER && at < outputs; t++, at += LANES) {
                        Floats y = as_floats(sums[row - first][t]) * load(matrix->scales + at) * x->scales[row];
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
