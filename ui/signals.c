#include "signals.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

enum { RESCUE_STACK = 64 * 1024 };

static const int noted_signals[] = {SIGINT, SIGTSTP, SIGWINCH};
static const int ending_signals[] = {SIGTERM, SIGHUP, SIGQUIT};
static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};

static Monitor *script_monitor;
static int wake_pipe[2] = {-1, -1};
static atomic_bool arrived[NSIG];
static struct sigaction earlier[NSIG];

static struct {
    atomic_bool armed;
    int input, output;
    struct termios modes;
    const char *reset;
} guard;

/* A signal that the caller had us ignore, as nohup does, stays ignored. */
static void handle(int number, void (*handler)(int), int flags) {
    sigaction(number, NULL, &earlier[number]);
    if (earlier[number].sa_handler != SIG_IGN)
        sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
}

static void cancel_script(int number) {
    (void)number;
    script_monitor->cancelled = true;
}

void signals_cancel_on_interrupt(Monitor *monitor) {
    if (monitor) {
        script_monitor = monitor;
        handle(SIGINT, cancel_script, SA_RESTART | SA_RESETHAND);
    } else {
        sigaction(SIGINT, &earlier[SIGINT], NULL);
    }
}

void signals_wake(void) {
    int saved = errno;
    ssize_t written G_GNUC_UNUSED = write(wake_pipe[1], "", 1); /* a full pipe wakes it just as well */
    errno = saved;
}

static void note(int number) {
    arrived[number] = true;
    signals_wake();
}

static void rescue(int number) {
    if (atomic_exchange(&guard.armed, false)) {
        ssize_t written G_GNUC_UNUSED = write(guard.output, guard.reset, strlen(guard.reset));
        tcsetattr(guard.input, TCSANOW, &guard.modes);
    }
    sigaction(number, &earlier[number], NULL);
    raise(number);
}

/* A sanitizer may have set one up already. */
static void use_rescue_stack(void *memory) {
    stack_t present;
    if (sigaltstack(NULL, &present) == 0 && present.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = RESCUE_STACK}, NULL);
}

void signals_start(void) {
    static char stack[RESCUE_STACK];
    use_rescue_stack(stack);
    if (pipe2(wake_pipe, O_NONBLOCK | O_CLOEXEC) != 0)
        g_error("no pipe could be made: %s", g_strerror(errno));
    for (size_t i = 0; i < G_N_ELEMENTS(noted_signals); i++)
        handle(noted_signals[i], note, SA_RESTART);
    for (size_t i = 0; i < G_N_ELEMENTS(ending_signals); i++)
        handle(ending_signals[i], rescue, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(crash_signals); i++)
        handle(crash_signals[i], rescue, SA_ONSTACK);
}

bool signals_take(int number) {
    return atomic_exchange(&arrived[number], false);
}

Wakening signals_wait(int input, int milliseconds) {
    struct pollfd sources[] = {{input, POLLIN}, {wake_pipe[0], POLLIN}};
    poll(sources, G_N_ELEMENTS(sources), milliseconds);
    char bytes[256];
    while (read(wake_pipe[0], bytes, sizeof bytes) > 0)
        continue;
    if (sources[0].revents & (POLLHUP | POLLERR | POLLNVAL))
        return INPUT_CLOSED;
    return sources[0].revents & POLLIN ? INPUT_READY : WOKEN;
}

void signals_guard_terminal(int input, int output, const char *reset) {
    guard.input = input;
    guard.output = output;
    guard.reset = reset;
    guard.armed = tcgetattr(input, &guard.modes) == 0;
}

void signals_release_terminal(void) {
    guard.armed = false;
}

void *signals_prepare_worker(void) {
    sigset_t blocked;
    sigemptyset(&blocked);
    for (size_t i = 0; i < G_N_ELEMENTS(noted_signals); i++)
        sigaddset(&blocked, noted_signals[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(ending_signals); i++)
        sigaddset(&blocked, ending_signals[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
    void *stack = g_malloc(RESCUE_STACK);
    use_rescue_stack(stack);
    return stack;
}

void signals_stop_job(void) {
    struct sigaction ours;
    sigaction(SIGTSTP, &earlier[SIGTSTP], &ours);
    kill(0, SIGTSTP);
    sigaction(SIGTSTP, &ours, NULL);
}
