  .text

// Calls its argument on a realigned stack, so that only a DWARF expression finds the end of its frame.
  .globl call_through_expression_frame
  .type call_through_expression_frame, %function
call_through_expression_frame:
  .cfi_startproc
  hint #25  // paciasp
  .cfi_negate_ra_state
  stp x29, x30, [sp, #-16]!
  .cfi_def_cfa_offset 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
  mov x9, sp
  .cfi_def_cfa_register x9
  sub x10, sp, #64
  and sp, x10, #-64
  str x9, [sp, #8]
  // DW_CFA_def_cfa_expression: DW_OP_breg31 8, DW_OP_deref, DW_OP_plus_uconst 16
  .cfi_escape 0x0f, 5, 0x8f, 8, 0x06, 0x23, 16
  blr x0
  ldr x9, [sp, #8]
  mov sp, x9
  ldp x29, x30, [sp], #16
  .cfi_def_cfa sp, 0
  hint #29  // autiasp
  ret
  .cfi_endproc
  .size call_through_expression_frame, . - call_through_expression_frame

// What a signal handler returns to, in a file: an emulator's own is in none.
  .globl return_from_signal
  .type return_from_signal, %function
  nop
return_from_signal:
  mov x8, #139
  svc #0
  .size return_from_signal, . - return_from_signal

  .section .note.GNU-stack, "", %progbits
