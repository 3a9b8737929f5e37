#include <string.h>

typedef struct {
  double x, y;
} point;

int add(int a, int b) { return a + b; }
point midpoint(point a, point b) { return (point){(a.x + b.x) / 2, (a.y + b.y) / 2}; }
int length(const char* text) { return (int)strlen(text); }
int ends(const int* items, int count) { return items[0] + items[count - 1]; }
int is_set(void* handle) { return handle != NULL; }

long repeat(int (*callback)(int), int times) {
  long total = 0;
  for (int i = 0; i < times; i++) total += callback(i);
  return total;
}
