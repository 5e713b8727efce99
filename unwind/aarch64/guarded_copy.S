// See guarded_load.hpp.
  .text
  .globl hotseam_guarded_copy
  .hidden hotseam_guarded_copy
  .type hotseam_guarded_copy, %function
  .p2align 4
hotseam_guarded_copy:
  .cfi_startproc
  hint #34  // bti c
1:
  cmp x3, #16
  b.lo 2f
  movz x2, #0, lsl #48
  ldp x4, x5, [x1], #16
  cbnz x2, 4f
  stp x4, x5, [x0], #16
  sub x3, x3, #16
  b 1b
2:
  cbz x3, 3f
  movz x2, #0, lsl #48
  ldrb w4, [x1], #1
  cbnz x2, 4f
  strb w4, [x0], #1
  sub x3, x3, #1
  b 2b
3:
  mov x0, #1
  ret
4:
  mov x0, #0
  ret
  .cfi_endproc
  .size hotseam_guarded_copy, . - hotseam_guarded_copy

  .section .note.GNU-stack, "", %progbits
