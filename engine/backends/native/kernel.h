// What the kernel's files share. It is freestanding: no C library, no allocation, and no threads of its own.
// The structs are mirrored in structs.py. Shapes are named as in backends/interface.py.

#include "processors.h"

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

// Weights in panels of 16 outputs: [outputs / 16, inputs / 4, 16, 4]. Each byte is a level plus 64.
typedef struct {
    const uint8_t *levels;
    const float *scales, *bias;
    Int inputs, outputs;
} Matrix;

// Activations in chunks of up to CHUNK rows, each [inputs / 16, rows of the chunk, 16]. A chunk's sums are
// on the stack, where more than 4 KB would need a C library on Windows.
enum { CHUNK = TOGETHER > 1 ? 12 : 32 };
typedef struct {
    int8_t *levels;
    float *scales;
    int32_t *sums;
    Int rows;
} Quantized;

// The threads that work on one call. They all run the same code, and draw numbered tasks from `next`.
typedef struct {
    Int next, apart[15], done, further[15];
    void (*nap)(unsigned microseconds);
} Team;

typedef struct {
    Team *team;
    Int first, end; // the tasks of the stage that this thread has reached
} Member;

static inline Member join(Team *team) { return (Member){team, 0, 0}; }

// A wait is mostly over in microseconds. If it is not, the thread that is waited for has lost its core to
// another program, and spinning would only use up this one's share of the machine.
static inline void wait_for(Team *team, Int tasks) {
    for (Int spins = 0; __atomic_load_n(&team->done, __ATOMIC_ACQUIRE) < tasks; spins++)
        spins < 4000 ? relax() : team->nap(50);
}

static inline Int draw(Member *me) {
    Int *next = &me->team->next, task = __atomic_load_n(next, __ATOMIC_RELAXED);
    while (task < me->end)
        if (__atomic_compare_exchange_n(next, &task, task + 1, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return task - me->first;
    return -1;
}

// A stage starts once all tasks of earlier ones are done. A thread holds no task while it waits for that,
// so one that naps, wakes late or never wakes holds nobody up.
static inline Int begin(Member *me, Int tasks) {
    me->first = me->end, me->end += tasks;
    wait_for(me->team, me->first);
    return draw(me);
}

static inline Int hand_in(Member *me) {
    __atomic_fetch_add(&me->team->done, 1, __ATOMIC_RELEASE);
    return draw(me);
}

// One stage: a loop over this thread's share of `count` tasks. A late thread comes by after the call has
// returned, so outside a task it may read the call's own arguments, and nothing that they point to.
#define SHARED(me, task, count) for (Int task = begin(me, count); task >= 0; task = hand_in(me))

static inline Int least(Int a, Int b) { return a < b ? a : b; }
static inline Int parts(Int count, Int size) { return (count + size - 1) / size; }

// Four rows fill one cache line of the quantized activations.
#define SHARED_ROWS(me, row, rows)                                                                           \
    SHARED(me, task, parts(rows, 4))                                                                         \
        for (Int row = 4 * task; row < least(rows, 4 * task + 4); row++)

// In place, for a multiple of LANES.
static inline void softmax(float *x, Int count) {
    Floats peak = all(-1e30f), sum = all(0);
    for (Int i = 0; i < count; i += LANES) peak = larger(peak, load(x + i));
    peak = all(largest(peak));
    for (Int i = 0; i < count; i += LANES) store(x + i, exponential(load(x + i) - peak)), sum += load(x + i);
    float share = 1 / total(sum);
    for (Int i = 0; i < count; i += LANES) store(x + i, load(x + i) * share);
}

// products.c
void quantize(const float *x, Int inputs, Quantized *to, Int row);
void multiply(Member *me, const Quantized *x, const Matrix *matrix, float *out, int add);
