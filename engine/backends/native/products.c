// The int8 matrix product, with a scale for each output and each row.
//
// AVX2 multiplies bytes into 16-bit sums, and widening those costs a second multiplication. So eight products
// are added before each widening, and `quantize` picks a scale at which such a sum cannot overflow. For real
// activations that is seldom coarser than the scale that their largest value needs anyway.

#include "kernel.h"

// 32767 / 127, less what rounding eight values can add.
static const float SUM_LIMIT = 253.5f;

static inline Floats lane_sums(Floats a, Floats b) {
    Floats sums = a + b;
    sums += _mm256_permute2f128_ps(sums, sums, 1);
    return sums + _mm256_permute_ps(sums, 0xb1);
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
    __m256i sum = _mm256_setzero_si256();
    for (Int i = 0; i < inputs; i += 16, levels += rows * 16) {
        __m256i a = _mm256_cvtps_epi32(load(x + i) * inverse),
                b = _mm256_cvtps_epi32(load(x + i + 8) * inverse);
        sum = _mm256_add_epi32(sum, _mm256_add_epi32(a, b));
        __m256i words = _mm256_permute4x64_epi64(_mm256_packs_epi32(a, b), 0xd8);
        __m128i bytes = _mm_packs_epi16(_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1));
        _mm_storeu_si128((__m128i *)levels, bytes);
    }
    to->scales[row] = scale;
    to->sums[row] = (int32_t)total(_mm256_cvtepi32_ps(sum));
}

static inline void fetch_ahead(const uint8_t *weights) {
    for (int line = 0; line < 4; line++) _mm_prefetch((const char *)weights + 2048 + 64 * line, _MM_HINT_T0);
}

// Each panel adds to sums [rows, 16]. The weights stay in registers while the rows go by.
static void panel_avx2(const uint8_t *weights, const int8_t *x, Int inputs, Int rows, int32_t *sums) {
    const __m256i ones = _mm256_set1_epi16(1);
    for (Int i = 0; i < inputs; i += 16, weights += 256) {
        __m256i w[8];
        for (int j = 0; j < 8; j++) w[j] = _mm256_loadu_si256((const __m256i *)weights + j);
        fetch_ahead(weights);
#pragma clang loop unroll_count(2)
        for (__m256i *sum = (__m256i *)sums; sum < (__m256i *)sums + 2 * rows; sum += 2, x += 16) {
            __m256i low = _mm256_setzero_si256(), high = low;
            for (int j = 0; j < 4; j++) {
                __m256i four = _mm256_set1_epi32(((const int32_t *)x)[j]);
                low = _mm256_add_epi16(low, _mm256_maddubs_epi16(w[2 * j], four));
                high = _mm256_add_epi16(high, _mm256_maddubs_epi16(w[2 * j + 1], four));
            }
            sum[0] = _mm256_add_epi32(sum[0], _mm256_madd_epi16(low, ones));
            sum[1] = _mm256_add_epi32(sum[1], _mm256_madd_epi16(high, ones));
        }
    }
}

__attribute__((target("avx512f,avx512vnni"))) static void panel_vnni(const uint8_t *weights, const int8_t *x,
                                                                     Int inputs, Int rows, int32_t *sums) {
    for (Int i = 0; i < inputs; i += 16, weights += 256) {
        __m512i w[4];
        for (int j = 0; j < 4; j++) w[j] = _mm512_loadu_si512(weights + 64 * j);
        fetch_ahead(weights);
        for (Int row = 0; row < rows; row++, x += 16) {
            __m512i sum = _mm512_loadu_si512(sums + 16 * row);
            for (int j = 0; j < 4; j++)
                sum = _mm512_dpbusd_epi32(sum, w[j], _mm512_set1_epi32(((const int32_t *)x)[j]));
            _mm512_storeu_si512(sums + 16 * row, sum);
        }
    }
}

// With `add`, the product is added to what `out` holds.
void multiply(Member *me, const Quantized *x, const Matrix *matrix, float *out, int add) {
    Int inputs = matrix->inputs, outputs = matrix->outputs;
    Int step = outputs > 8192 ? 512 : outputs > 1024 ? 128 : 64;
    _Alignas(64) int32_t sums[CHUNK * 16];
    SHARED(me, task, parts(outputs, step)) {
        for (Int first = 0; first < x->rows; first += CHUNK) {
            Int rows = least(CHUNK, x->rows - first);
            for (Int column = task * step; column < least(outputs, (task + 1) * step); column += 16) {
                for (Int i = 0; i < 2 * rows; i++) // takes back the 64 in each weight
                    ((__m256i *)sums)[i] = _mm256_set1_epi32(-64 * x->sums[first + i / 2]);
                (me->team->vnni ? panel_vnni : panel_avx2)(matrix->levels + column * inputs,
                                                           x->levels + first * inputs, inputs, rows, sums);
                for (Int i = 0; i < 2 * rows; i++) {
                    Int row = first + i / 2, at = column + i % 2 * 8;
                    Floats y =
                        _mm256_cvtepi32_ps(((__m256i *)sums)[i]) * load(matrix->scales + at) * x->scales[row];
                    if (matrix->bias) y += load(matrix->bias + at);
                    store(out + row * outputs + at, add ? y + load(out + row * outputs + at) : y);
                }
            }
        }
    }
}

EXPORT void product(Team *team, const float *x, Quantized *room, const Matrix *matrix, float *out) {
    Member me = join(team);
    SHARED(&me, task, parts(room->rows, 4))
        for (Int row = 4 * task; row < least(room->rows, 4 * task + 4); row++)
            quantize(x + row * matrix->inputs, matrix->inputs, room, row);
    multiply(&me, room, matrix, out, 0);
    wait_for(team, me.end);
}
