// What differs between AVX-512, AVX2, NEON with the dot-product instructions, and portable C.
//
//   TOGETHER  how many vectors of sums the registers hold for each of six rows
//   relax     one turn of a busy wait
//   panels    adds to sums [rows, TOGETHER, 16] the products of x [inputs / 16, rows, 16] with so many panels.
//             Each has sixteen outputs' weights [inputs / 4, 16, 4], from 1 to 127. All give the very same sums.

#include "vector.h"

INLINE void fetch_ahead(const uint8_t *weights) {
    for (int line = 0; line < 4; line++) prefetch(weights + 2048 + 64 * line);
}

#if defined(__AVX512VNNI__)

#include <immintrin.h>

enum { TOGETHER = 4 };
INLINE void relax(void) { _mm_pause(); }

// For `count` of the rows, a constant. Their sums stay in registers, and each input is loaded once for all panels.
INLINE void tile(const int count, const uint8_t *const *weights, const int8_t *x, Int inputs, Int rows,
                 Ints (*sums)[TOGETHER]) {
    __m512i own[6][TOGETHER];
    for (int row = 0; row < count; row++)
        for (int t = 0; t < TOGETHER; t++) own[row][t] = (__m512i)sums[row][t];
    for (Int i = 0; i < inputs; i += 16, x += 16 * rows)
#pragma clang loop unroll(full)
        for (int j = 0; j < 4; j++) {
            __m512i w[TOGETHER];
            for (int t = 0; t < TOGETHER; t++) {
                const uint8_t *at = weights[t] + 16 * i + 64 * j;
                w[t] = _mm512_loadu_si512(at), prefetch(at + 1024);
            }
            for (int row = 0; row < count; row++) {
                __m512i four = _mm512_set1_epi32(((const int32_t *)x)[4 * row + j]);
                for (int t = 0; t < TOGETHER; t++) own[row][t] = _mm512_dpbusd_epi32(own[row][t], w[t], four);
            }
        }
    for (int row = 0; row < count; row++)
        for (int t = 0; t < TOGETHER; t++) sums[row][t] = (Ints)own[row][t];
}

INLINE void panels(const uint8_t *const *weights, const int8_t *x, Int inputs, Int rows, Ints (*sums)[TOGETHER]) {
#define TILE(count) tile(count, weights, x + 16 * row, inputs, rows, sums + row)
    for (Int row = 0; row < rows; row += 6)
        switch (rows - row) {
        case 1: TILE(1); break;
        case 2: TILE(2); break;
        case 3: TILE(3); break;
        case 4: TILE(4); break;
        case 5: TILE(5); break;
        default: TILE(6);
        }
}

#elif defined(__AVX2__)

#include <immintrin.h>

enum { TOGETHER = 1 };
INLINE void relax(void) { _mm_pause(); }

// The weights stay in registers while the rows go by. See products.c for why 16 bits hold the sums.
INLINE void panels(const uint8_t *const *panel, const int8_t *x, Int inputs, Int rows, Ints (*to)[TOGETHER]) {
    const uint8_t *weights = panel[0];
    int32_t *sums = (int32_t *)to;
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

#elif defined(__ARM_FEATURE_DOTPROD)

#include <arm_neon.h>

enum { TOGETHER = 1 };
INLINE void relax(void) { __asm__ volatile("isb"); } // `yield` takes no time at all

// Weights below 128 read the same as signed bytes, which is what the instruction takes.
INLINE void panels(const uint8_t *const *panel, const int8_t *x, Int inputs, Int rows, Ints (*to)[TOGETHER]) {
    const uint8_t *weights = panel[0];
    int32_t *sums = (int32_t *)to;
    for (Int i = 0; i < inputs; i += 16, weights += 256) {
        int8x16_t w[16];
        for (int j = 0; j < 16; j++) w[j] = vld1q_s8((const int8_t *)weights + 16 * j);
        fetch_ahead(weights);
        for (Int row = 0; row < rows; row++, x += 16) {
            int8x16_t levels = vld1q_s8(x);
            for (int n = 0; n < 4; n++) {
                int32x4_t sum = vld1q_s32(sums + 16 * row + 4 * n);
                sum = vdotq_laneq_s32(sum, w[n], levels, 0);
                sum = vdotq_laneq_s32(sum, w[4 + n], levels, 1);
                sum = vdotq_laneq_s32(sum, w[8 + n], levels, 2);
                sum = vdotq_laneq_s32(sum, w[12 + n], levels, 3);
                vst1q_s32(sums + 16 * row + 4 * n, sum);
            }
        }
    }
}

#else

enum { TOGETHER = 1 };
INLINE void relax(void) { __atomic_signal_fence(__ATOMIC_SEQ_CST); }

// Written as short dot products of 16-bit numbers, which compilers know how to vectorize.
INLINE void panels(const uint8_t *const *panel, const int8_t *x, Int inputs, Int rows, Ints (*to)[TOGETHER]) {
    const uint8_t *weights = panel[0];
    int32_t *sums = (int32_t *)to;
    for (Int i = 0; i < inputs; i += 16, weights += 256) {
        int16_t w[16][16], levels[16];
        for (int n = 0; n < 16; n++)
            for (int j = 0; j < 16; j++) w[n][j] = weights[j / 4 * 64 + n * 4 + j % 4];
        for (Int row = 0; row < rows; row++, x += 16) {
            for (int j = 0; j < 16; j++) levels[j] = x[j];
            for (int n = 0; n < 16; n++) {
                int32_t sum = 0;
                for (int j = 0; j < 16; j++) sum += w[n][j] * levels[j];
                sums[16 * row + n] += sum;
            }
        }
    }
}

#endif
