#include <pthread.h>
#include <stdlib.h>

__attribute__((noinline)) void store_through(volatile int* pointer) { *pointer = 1; }
int crash_on_null(void) {
  store_through(NULL);
  return 1;
}
int crash_on_abort(void) { abort(); }
int crash_on_division(volatile int zero) { return 100 / zero; }
int call(int (*callback)(int), int value) { return callback(value) + 1; }

static void* crash_in_thread(void* aborts) {
  if (aborts) crash_on_abort();
  crash_on_null();
  return NULL;
}

void crash_on_own_thread(void* aborts) {
  pthread_t thread;
  pthread_create(&thread, NULL, crash_in_thread, aborts);
  pthread_join(thread, NULL);
}
