// Functions that lose their names when the library is stripped, each right after one that keeps its name.
static volatile int counter;

int exported_first(int value) {
  return counter = value;
}

__attribute__((noinline)) static int local_long(int value) {
  for (int i = 0; i < value; ++i) counter = counter * i + counter / (i + 1);
  return counter;
}

__attribute__((noinline)) static int local_short(int value) {
  return counter += value;
}

// Assembly with no unwind entry, and an exported function whose symbol has no size.
__asm__(
    ".text\n"
    ".type local_assembly, @function\n"
    "local_assembly: nop; nop; nop; ret\n"
    ".size local_assembly, . - local_assembly\n"
    ".globl exported_unsized\n"
    ".type exported_unsized, @function\n"
    "exported_unsized: .cfi_startproc; nop; nop; nop; ret; .cfi_endproc\n");

int exported_last(int value) {
  return local_long(value) + local_short(value);
}
