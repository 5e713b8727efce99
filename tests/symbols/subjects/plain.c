int imported(int value);

static volatile int counter;

static inline __attribute__((always_inline)) int c_inlined(int value) {
  counter = value;
  return imported(value) + counter;
}

int c_before(int value) {
  return imported(value) + 1;
}

// Has no dynamic symbol, and so no name at all once the library is stripped.
__attribute__((visibility("hidden"), noinline)) int c_hidden(int value) {
  return c_inlined(value) * c_inlined(value + 1);
}

int c_exported(int value) {
  return c_hidden(value) + 2;
}
