// What the kernel's files share. It is freestanding: no C library, no allocation, and no threads of its own.
// The structs are mirrored in structs.py. Shapes are named as in network.py.

#include <immintrin.h>
#include <stdint.h>

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

typedef int64_t Int;
typedef __m256 Floats;

// Weights in panels of 16 outputs: [outputs / 16, inputs / 4, 16, 4]. Each byte is a level plus 64.
typedef struct {
    const uint8_t *levels;
    const float *scales, *bias;
    Int inputs, outputs;
} Matrix;

// Activations in chunks of up to CHUNK rows, each [inputs / 16, rows of the chunk, 16].
enum { CHUNK = 32 };
typedef struct {
    int8_t *levels;
    float *scales;
    int32_t *sums;
    Int rows;
} Quantized;

// The threads that work on one call. They all run the same code, and draw numbered tasks from `next`.
typedef struct {
    Int next, apart[15], done, further[15];
    void (*yield)(void);
    Int vnni;
} Team;

typedef struct {
    Team *team;
    Int first, end, held;
} Member;

static inline Member join(Team *team) { return (Member){team, 0, 0, -1}; }

// A task may start once all tasks of earlier stages are done. No thread is waited for unless it holds a
// task, so one that wakes late, or never, costs nothing.
static inline void wait_for(Team *team, Int tasks) {
    for (Int spins = 0; __atomic_load_n(&team->done, __ATOMIC_ACQUIRE) < tasks; spins++)
        spins < 4000 ? _mm_pause() : team->yield();
}

static inline Int draw(Member *me) {
    if (me->held < 0) me->held = __atomic_fetch_add(&me->team->next, 1, __ATOMIC_RELAXED);
    if (me->held >= me->end) return -1;
    wait_for(me->team, me->first);
    return me->held - me->first;
}

static inline Int begin(Member *me, Int tasks) {
    me->first = me->end, me->end += tasks;
    return draw(me);
}

static inline Int hand_in(Member *me) {
    __atomic_fetch_add(&me->team->done, 1, __ATOMIC_RELEASE);
    me->held = -1;
    return draw(me);
}

// One stage: a loop over this thread's share of `count` tasks. A late thread comes by after the call has
// returned, so outside a task it may read the call's own arguments, and nothing that they point to.
#define SHARED(me, task, count) for (Int task = begin(me, count); task >= 0; task = hand_in(me))

static inline Int least(Int a, Int b) { return a < b ? a : b; }
static inline Int most(Int a, Int b) { return a > b ? a : b; }
static inline Int parts(Int count, Int size) { return (count + size - 1) / size; }

static inline Floats load(const float *from) { return _mm256_loadu_ps(from); }
static inline void store(float *to, Floats x) { _mm256_storeu_ps(to, x); }
static inline Floats all(float x) { return _mm256_set1_ps(x); }
static inline Floats larger(Floats a, Floats b) { return _mm256_max_ps(a, b); }
static inline Floats magnitude(Floats x) { return _mm256_andnot_ps(all(-0.0f), x); }
static inline float total(Floats x) { return x[0] + x[1] + x[2] + x[3] + (x[4] + x[5] + x[6] + x[7]); }

static inline float largest(Floats x) {
    x = larger(x, _mm256_permute2f128_ps(x, x, 1));
    x = larger(x, _mm256_permute_ps(x, 0x4e));
    return larger(x, _mm256_permute_ps(x, 0xb1))[0];
}

// For x <= 0, to six digits. Below -60 it is exactly 0, so that no denormal ever arises.
static inline Floats exponential(Floats x) {
    Floats kept = _mm256_cmp_ps(x, all(-60), _CMP_GT_OQ);
    x = larger(x, all(-60));
    __m256i twos = _mm256_cvtps_epi32(x * 1.44269504f);
    Floats r = x - _mm256_cvtepi32_ps(twos) * 0.69314718f;
    Floats series =
        1 + r * (1 + r * (0.5f + r * (1.f / 6 + r * (1.f / 24 + r * (1.f / 120 + r * (1.f / 720))))));
    return _mm256_and_ps(kept, (Floats)_mm256_add_epi32((__m256i)series, _mm256_slli_epi32(twos, 23)));
}

// products.c
void quantize(const float *x, Int inputs, Quantized *to, Int row);
void multiply(Member *me, const Quantized *x, const Matrix *matrix, float *out, int add);

// attention.c
typedef struct {
    const float *context;    // [L, 2, H, S, D]
    Int length, start, stop; // S, and the hole
    float *own;              // [L, 2, H, P + T, D]; the P settled rows are there already
    Int settled, count;      // P, T
    Int first;               // where its T rows start among those of the pass
    const int32_t *places;   // [P + T], and 16 more of padding
    const int32_t *moved;    // [T], padded: where each row stands as the suffix sees it
    const uint8_t *visible;  // [P + T, T], padded; or null for all
    const float *rotation;   // [global and local, own and moved, T, D]: cosines, then sines
} Canvas;

typedef struct {
    Int depth, local, window, heads, width; // width is D
} Attention;

enum { TILE = 16 };
void keep(const Attention *at, const Canvas *canvas, const float *qkv, Int row);
void attend(const Attention *at, const Canvas *canvas, Int head, Int row, const float *qkv, float *out,
            float *room);
