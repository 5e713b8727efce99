// The linker drops the first function and moves its DWARF to address 0. It is long enough to lie over the second.
static volatile int counter;

#define TEN(statement) \
  statement statement statement statement statement statement statement statement statement statement

__attribute__((visibility("hidden"))) void never_called(void) {
  TEN(TEN(TEN(counter += 1;)))
}

int kept(int value) {
  return counter + value;
}
