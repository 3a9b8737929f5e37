#include <stddef.h>
#include <string.h>

typedef struct {
  float x, y, z;
} vector;

long scale(long value, int factor) { return value * factor; }
vector shift(vector v, float by) { return (vector){v.x + by, v.y + by, v.z + by}; }
size_t measure(const char* text) { return strlen(text); }
double last(const double* items, int count) { return items[count - 1]; }
long identify(long handle) { return handle; }

long fold(long (*step)(long, int), int count) {
  long state = 0;
  for (int i = 0; i < count; i++) state = step(state, i);
  return state;
}
