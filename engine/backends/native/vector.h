// Vectors of sixteen lanes, which the compiler splits over as many registers as a processor needs for them.
// The other files use these and C's own operators.

#include <stdint.h>

#define INLINE static inline __attribute__((always_inline))

enum { LANES = 16 };
typedef int64_t Int;
typedef uint16_t Half;
typedef float Floats __attribute__((vector_size(64)));
typedef int32_t Ints __attribute__((vector_size(64))); // a comparison gives -1 in the lanes where it holds

// At any address.
typedef float LooseFloats __attribute__((vector_size(64), aligned(1)));
typedef int8_t Bytes __attribute__((vector_size(16), aligned(1)));

// Each lane changes places with the one so far away: 1, 2, 4 or 8.
#define SWAPPED(x, far)                                                                                      \
    __builtin_shufflevector(x, x, 0 ^ far, 1 ^ far, 2 ^ far, 3 ^ far, 4 ^ far, 5 ^ far, 6 ^ far, 7 ^ far,    \
                            8 ^ far, 9 ^ far, 10 ^ far, 11 ^ far, 12 ^ far, 13 ^ far, 14 ^ far, 15 ^ far)

INLINE Floats load(const float *from) { return *(const LooseFloats *)from; }
INLINE void store(float *to, Floats x) { *(LooseFloats *)to = x; }
INLINE Floats all(float x) { return (Floats){x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x}; }
INLINE Floats as_floats(Ints x) { return __builtin_convertvector(x, Floats); }
INLINE Floats only(Ints where, Floats x) { return (Floats)(where & (Ints)x); } // 0 elsewhere
INLINE Floats magnitude(Floats x) { return (Floats)((Ints)x & INT32_MAX); }
INLINE Floats larger(Floats a, Floats b) { return (Floats)(((a > b) & (Ints)a) | (~(a > b) & (Ints)b)); }
INLINE Ints where_zero(const uint8_t *flags) { return __builtin_convertvector(*(const Bytes *)flags, Ints) == 0; }
INLINE void prefetch(const void *address) { __builtin_prefetch(address, 0, 3); }
INLINE void prefetch_for_later(const void *address) { __builtin_prefetch(address, 0, 2); }

// To the nearest whole number, ties to even; for magnitudes below 2^22.
INLINE Ints rounded(Floats x) { return (Ints)(x + 0x1.8p23f) - (Ints)all(0x1.8p23f); }

// For lanes from -127 to 127.
INLINE void store_bytes(int8_t *to, Ints x) { *(Bytes *)to = __builtin_convertvector(x, Bytes); }

INLINE float total(Floats x) {
    x += SWAPPED(x, 8), x += SWAPPED(x, 4), x += SWAPPED(x, 2);
    return x[0] + x[1];
}

INLINE float largest(Floats x) {
    x = larger(x, SWAPPED(x, 8)), x = larger(x, SWAPPED(x, 4)), x = larger(x, SWAPPED(x, 2));
    return x[0] > x[1] ? x[0] : x[1];
}

// For x <= 0, to six digits. Below -60 it is exactly 0, so that no denormal ever arises.
INLINE Floats exponential(Floats x) {
    Ints kept = x > all(-60);
    x = larger(x, all(-60));
    Ints twos = rounded(x * 1.44269504f);
    Floats r = x - as_floats(twos) * 0.69314718f;
    Floats series =
        1 + r * (1 + r * (0.5f + r * (1.f / 6 + r * (1.f / 24 + r * (1.f / 120 + r * (1.f / 720))))));
    return only(kept, (Floats)((Ints)series + twos * (1 << 23)));
}

// Half precision, for magnitudes up to 65504.
#if defined(__F16C__) || defined(__aarch64__)

typedef _Float16 Halves __attribute__((vector_size(32), aligned(1)));

INLINE Floats load_halves(const Half *from) { return __builtin_convertvector(*(const Halves *)from, Floats); }
INLINE void store_halves(Half *to, Floats x) { *(Halves *)to = __builtin_convertvector(x, Halves); }

#else

typedef Half Halves __attribute__((vector_size(32), aligned(1)));

// A half's bits are the middle ones of a float that is 2^112 times smaller.
INLINE Floats load_halves(const Half *from) {
    Ints bits = __builtin_convertvector(*(const Halves *)from, Ints);
    return (Floats)((bits & 0x7fff) << 13 | ((bits > 0x7fff) & INT32_MIN)) * 0x1p112f;
}

INLINE void store_halves(Half *to, Floats x) {
    Ints bits = (Ints)(magnitude(x) * 0x1p-112f);
    bits = (bits + 0xfff + (bits >> 13 & 1)) >> 13 | ((Ints)x >> 16 & 0x8000);
    *(Halves *)to = __builtin_convertvector(bits, Halves);
}

#endif
