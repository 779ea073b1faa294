// Runs the kernel's functions under qemu for emulator.py, on that process's memory.
//
// It reads a function's number and arguments. A page that the function touches faults, and is then fetched
// and mapped at the very same address, so pointers need no translating. At the end all pages are sent back.

#include <stdint.h>

enum { PAGE = 4096, ARGUMENTS = 8, MOST_PAGES = 1 << 16 };
enum { READ = 63, WRITE = 64, EXIT = 93, SIGACTION = 134, MUNMAP = 215, MMAP = 222 };
typedef void Function(long, long, long, long, long, long, long, long);

#define EACH(name) Function name;
FUNCTIONS
#undef EACH
#define EACH(name) name,
static Function *const functions[] = {FUNCTIONS};
static long pages[MOST_PAGES];
static volatile long page_count;

static long system_call(long number, long a, long b, long c, long d) {
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b, x2 __asm__("x2") = c,
                     x3 __asm__("x3") = d, x4 __asm__("x4") = -1, x5 __asm__("x5") = 0;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
    return x0;
}

static void transfer(long direction, long address, long size) {
    for (long moved; size; address += moved, size -= moved)
        if ((moved = system_call(direction, direction == WRITE, address, size, 0)) <= 0)
            system_call(EXIT, 0, 0, 0, 0);
}

static void fetch(int signal, const long *about, void *context) {
    long page = pages[page_count++] = about[2] & -PAGE; // si_addr
    system_call(MMAP, page, PAGE, 3, 0x32);             // to read and write; private, fixed and anonymous
    transfer(WRITE, (long)&page, sizeof page);
    transfer(READ, page, PAGE);
}

void _start(void) {
    long on_fault[4] = {(long)fetch, 4}, call[1 + ARGUMENTS], done = 0; // SA_SIGINFO
    system_call(SIGACTION, 11, (long)on_fault, 0, 8);
    for (;;) {
        transfer(READ, (long)call, sizeof call);
        functions[call[0]](call[1], call[2], call[3], call[4], call[5], call[6], call[7], call[8]);
        transfer(WRITE, (long)&done, sizeof done);
        for (long i = 0; i < page_count; i++)
            transfer(WRITE, pages[i], PAGE), system_call(MUNMAP, pages[i], PAGE, 0, 0);
        page_count = 0;
    }
}
