// See guarded_load.hpp.

  .text
  .globl hotseam_guarded_copy
  .hidden hotseam_guarded_copy
  .type hotseam_guarded_copy, @function
  .p2align 5
hotseam_guarded_copy:
  .cfi_startproc
  xor %eax, %eax
  .long 0xed841f0f, 2f - 1f
1:
  rep movsb
  inc %eax
2:
  ret
  .cfi_endproc
  .size hotseam_guarded_copy, . - hotseam_guarded_copy

  .section .note.GNU-stack, "", @progbits
