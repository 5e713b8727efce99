// With the other subjects, a whole program.
int c_exported(int value);

__attribute__((noinline)) int imported(int value) {
  static volatile int total;
  return total += value;
}

int main(void) {
  return c_exported(0);
}
