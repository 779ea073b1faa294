// Vectors of eight lanes, and every operation that differs between processors: AVX2, NEON with the
// dot-product instructions, and portable C. The other files use these and C's own operators.

#include <stdint.h>

#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__ARM_FEATURE_DOTPROD)
#define NEON
#include <arm_neon.h>
#endif

typedef int64_t Int;
typedef uint16_t Half;
typedef float Floats __attribute__((vector_size(32)));
typedef int32_t Ints __attribute__((vector_size(32))); // a comparison gives -1 in the lanes where it holds

// The same, at any address.
typedef float LooseFloats __attribute__((vector_size(32), aligned(1)));
typedef Half Halves __attribute__((vector_size(16), aligned(1)));

static inline Floats load(const float *from) { return *(const LooseFloats *)from; }
static inline void store(float *to, Floats x) { *(LooseFloats *)to = x; }
static inline Floats all(float x) { return (Floats){x, x, x, x, x, x, x, x}; }
static inline Floats as_floats(Ints x) { return __builtin_convertvector(x, Floats); }
static inline Floats only(Ints where, Floats x) { return (Floats)(where & (Ints)x); } // 0 elsewhere
static inline Floats magnitude(Floats x) { return (Floats)((Ints)x & INT32_MAX); }
static inline float total(Floats x) { return x[0] + x[1] + x[2] + x[3] + (x[4] + x[5] + x[6] + x[7]); }
static inline Floats swap_halves(Floats x) { return __builtin_shufflevector(x, x, 4, 5, 6, 7, 0, 1, 2, 3); }
static inline Floats swap_pairs(Floats x) { return __builtin_shufflevector(x, x, 2, 3, 0, 1, 6, 7, 4, 5); }
static inline Floats swap_lanes(Floats x) { return __builtin_shufflevector(x, x, 1, 0, 3, 2, 5, 4, 7, 6); }
static inline void prefetch(const void *address) { __builtin_prefetch(address, 0, 3); }
static inline void prefetch_for_later(const void *address) { __builtin_prefetch(address, 0, 2); }

// For eight bytes.
static inline Ints where_zero(const uint8_t *flags) {
    typedef uint8_t Bytes __attribute__((vector_size(8), aligned(1)));
    return __builtin_convertvector(*(const Bytes *)flags, Ints) == 0;
}

// Each processor defines these:
//   larger        of two vectors, lane by lane
//   rounded       to the nearest whole number, ties to even; for magnitudes below 2^22
//   load_halves   eight numbers in half precision; store_halves is for magnitudes up to 65504
//   store_bytes   sixteen lanes, each from -127 to 127
//   relax         one turn of a busy wait
//   panel         adds to sums [rows, 16] the product of x [inputs / 16, rows, 16] with the weights of
//                 sixteen outputs [inputs / 4, 16, 4], which are from 1 to 127. All give the very same sums.

static inline void fetch_ahead(const uint8_t *weights) {
    for (int line = 0; line < 4; line++) prefetch(weights + 2048 + 64 * line);
}

#if defined(__AVX2__)

static inline Floats larger(Floats a, Floats b) { return _mm256_max_ps(a, b); }
static inline Ints rounded(Floats x) { return (Ints)_mm256_cvtps_epi32(x); }
static inline Floats load_halves(const Half *from) { return _mm256_cvtph_ps((__m128i)*(const Halves *)from); }
static inline void store_halves(Half *to, Floats x) { *(Halves *)to = (Halves)_mm256_cvtps_ph(x, 0); }
static inline void relax(void) { _mm_pause(); }

static inline void store_bytes(int8_t *to, Ints a, Ints b) {
    __m256i words = _mm256_permute4x64_epi64(_mm256_packs_epi32((__m256i)a, (__m256i)b), 0xd8);
    __m128i bytes = _mm_packs_epi16(_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1));
    _mm_storeu_si128((__m128i *)to, bytes);
}

// The weights stay in registers while the rows go by. See products.c for why 16 bits hold the sums.
static inline void panel(const uint8_t *weights, const int8_t *x, Int inputs, Int rows, int32_t *sums) {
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

__attribute__((target("avx512f,avx512vnni"))) static inline void
panel_vnni(const uint8_t *weights, const int8_t *x, Int inputs, Int rows, int32_t *sums) {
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

#else

#define panel_vnni panel

static inline Ints rounded(Floats x) { return (Ints)(x + 0x1.8p23f) - (Ints)all(0x1.8p23f); }

static inline void store_bytes(int8_t *to, Ints a, Ints b) {
    typedef int8_t Bytes __attribute__((vector_size(8), aligned(1)));
    *(Bytes *)to = __builtin_convertvector(a, Bytes), *(Bytes *)(to + 8) = __builtin_convertvector(b, Bytes);
}

#if defined(NEON)

typedef _Float16 NativeHalves __attribute__((vector_size(16), aligned(1)));

static inline Floats larger(Floats a, Floats b) { return __builtin_elementwise_maximum(a, b); }
static inline void relax(void) { __asm__ volatile("isb"); } // `yield` takes no time at all

static inline Floats load_halves(const Half *from) {
    return __builtin_convertvector(*(const NativeHalves *)from, Floats);
}

static inline void store_halves(Half *to, Floats x) {
    *(NativeHalves *)to = __builtin_convertvector(x, NativeHalves);
}

// Weights below 128 read the same as signed bytes, which is what the instruction takes.
static inline void panel(const uint8_t *weights, const int8_t *x, Int inputs, Int rows, int32_t *sums) {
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

static inline Floats larger(Floats a, Floats b) { return (Floats)(((a > b) & (Ints)a) | (~(a > b) & (Ints)b)); }
static inline void relax(void) { __atomic_signal_fence(__ATOMIC_SEQ_CST); }

// A half's bits are the middle ones of a float that is 2^112 times smaller.
static inline Floats load_halves(const Half *from) {
    Ints bits = __builtin_convertvector(*(const Halves *)from, Ints);
    return (Floats)((bits & 0x7fff) << 13 | ((bits > 0x7fff) & INT32_MIN)) * 0x1p112f;
}

static inline void store_halves(Half *to, Floats x) {
    Ints bits = (Ints)(magnitude(x) * 0x1p-112f);
    bits = (bits + 0xfff + (bits >> 13 & 1)) >> 13 | ((Ints)x >> 16 & 0x8000);
    *(Halves *)to = __builtin_convertvector(bits, Halves);
}

// Written as short dot products of 16-bit numbers, which compilers know how to vectorize.
static inline void panel(const uint8_t *weights, const int8_t *x, Int inputs, Int rows, int32_t *sums) {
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
#endif

static inline float largest(Floats x) {
    x = larger(x, swap_halves(x));
    x = larger(x, swap_pairs(x));
    return larger(x, swap_lanes(x))[0];
}

// For x <= 0, to six digits. Below -60 it is exactly 0, so that no denormal ever arises.
static inline Floats exponential(Floats x) {
    Ints kept = x > all(-60);
    x = larger(x, all(-60));
    Ints twos = rounded(x * 1.44269504f);
    Floats r = x - as_floats(twos) * 0.69314718f;
    Floats series =
        1 + r * (1 + r * (0.5f + r * (1.f / 6 + r * (1.f / 24 + r * (1.f / 120 + r * (1.f / 720))))));
    return only(kept, (Floats)((Ints)series + twos * (1 << 23)));
}
