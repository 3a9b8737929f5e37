#include <malloc.h>
#include <string.h>

const char* literal(void) { return "a literal"; }

const char* in_static_buffer(void) {
  static _Alignas(16) char buffer[32];
  return strcpy(buffer, "a static buffer");
}

const char* in_thread_local(void) {
  static __thread _Alignas(16) char buffer[32];
  return strcpy(buffer, "a thread's own");
}

void give_literal(const char** text) { *text = "through a parameter"; }
const char* same(const char* text) { return text; }
long bytes_in_use(void) { return (long)mallinfo2().uordblks; }
