#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  int32_t id;
  int64_t stamp;
  bool done;
} record;
typedef struct {
  union {
    float real;
    int32_t whole;
  };
  unsigned low : 3, high : 5;
  char name[8];
  struct {
    double x, y;
  } at;
} varied;
typedef struct opaque opaque;

int add(int a, int b) { return a + b; }
bool is_ready(void) { return true; }
long seek(long offset) { return offset; }
size_t measure(const wchar_t* text) { return text[0]; }
int greet(const char* name) { return name[0]; }
double scale(double value) { return value; }
void fill(record* target) { target->id = 1; }
void count(size_t* result) { *result = 0; }
int use(varied value, opaque* handle, void* anything, int (*callback)(int)) { return value.whole; }
int format(const char* pattern, ...) { return 0; }
