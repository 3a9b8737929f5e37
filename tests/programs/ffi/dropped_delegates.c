typedef int (*callback)(int);

static callback kept[8];

void keep(int index, callback function) { kept[index] = function; }
int call_kept(int index, int value) { return kept[index](value); }
