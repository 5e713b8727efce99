// void hotseam_call_on_stack(void* argument, void (*function)(void*), void* stack_end)
  .text
  .globl hotseam_call_on_stack
  .hidden hotseam_call_on_stack
  .type hotseam_call_on_stack, %function
  .p2align 2
hotseam_call_on_stack:
  .cfi_startproc
  hint #34  // bti c
  stp x29, x30, [sp, #-16]!
  .cfi_def_cfa_offset 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
  mov x29, sp
  .cfi_def_cfa_register x29
  mov sp, x2
  blr x1
  mov sp, x29
  ldp x29, x30, [sp], #16
  .cfi_def_cfa sp, 0
  .cfi_restore x29
  .cfi_restore x30
  ret
  .cfi_endproc
  .size hotseam_call_on_stack, . - hotseam_call_on_stack

  .section .note.GNU-stack, "", %progbits
