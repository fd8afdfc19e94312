/* Start-up under QEMU. On a board, your vendor's takes its place. */

#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

extern char stack_top[];
void initialise_monitor_handles(void);
int main(void);

void reset(void) {
#ifdef __ARM_FP
    *(volatile uint32_t *)0xE000ED88 |= 0xFu << 20; /* CPACR: switches the FPU on */
    __asm__ volatile("dsb\n isb");
#endif
    initialise_monitor_handles();
    int code = main();
    fflush(NULL);
    _exit(code);
}

static void fault(void) { _exit(101); }

__attribute__((section(".vectors"), used)) static const struct {
    void *stack;
    void (*handlers[3])(void);
} vectors = {stack_top, {reset, fault, fault}};
