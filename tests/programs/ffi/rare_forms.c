#include <errno.h>
#include <stdlib.h>

typedef struct {
  int a, b, c, d;
} guid;
typedef struct __attribute__((packed)) {
  char flag;
  int count;
} packed;

int sum_ints(int* items, int count) {
  int sum = 0;
  for (int i = 0; i < count; i++) sum += items[i]++;
  return sum;
}

static guid* make_guid(int first) {
  guid* value = calloc(1, sizeof *value);
  value->a = first;
  return value;
}

int first_of_guid(guid** value) {
  int first = (*value)->a;
  free(*value);
  *value = make_guid(77);
  return first;
}

guid* some_guid(void) { return make_guid(55); }

packed add_packed(int a, packed p, double d, packed q, int b) {
  return (packed){p.flag && q.flag, a + p.count + d + q.count + b};
}
int call_packed(packed (*callback)(packed, int)) { return callback((packed){1, 40}, 2).count; }
int is_even(int value) { return value % 2 == 0 ? 256 : 0; }
int fail_with(int code) {
  errno = code;
  return -1;
}
