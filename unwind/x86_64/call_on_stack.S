// void hotseam_call_on_stack(void* argument, void (*function)(void*), void* stack_end)

  .text
  .globl hotseam_call_on_stack
  .hidden hotseam_call_on_stack
  .type hotseam_call_on_stack, @function
hotseam_call_on_stack:
  .cfi_startproc
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  mov %rdx, %rsp
  call *%rsi
  leave
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_endproc
  .size hotseam_call_on_stack, . - hotseam_call_on_stack

  .section .note.GNU-stack, "", @progbits
