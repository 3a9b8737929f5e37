#include <stdlib.h>
#include <string.h>

long same_word(long value) { return value; }
double same_double(double value) { return value; }
long read_word(long* place) { return *place; }
void write_word(long* place, long value) { *place = value; }

void shout(char* text) {
  for (; *text; text++) *text &= ~32;
}

void append_bang(char** text) {
  size_t length = strlen(*text);
  *text = realloc(*text, length + 2);
  strcpy(*text + length, "!");
}

void make_squares(int** items, int* count) {
  *count = 4;
  *items = malloc(*count * sizeof **items);
  for (int i = 0; i < *count; i++) (*items)[i] = i * i;
}

void reverse_words(long* words, int count) {
  for (int i = 0, j = count - 1; i < j; i++, j--) {
    long word = words[i];
    words[i] = words[j];
    words[j] = word;
  }
}

long pass_word(long (*callback)(long), long value) { return callback(value); }
