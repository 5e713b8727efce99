  .text

// Calls its argument on a realigned stack, so that only a DWARF expression finds the end of its frame.
  .globl call_through_expression_frame
  .type call_through_expression_frame, @function
call_through_expression_frame:
  .cfi_startproc
  mov %rsp, %rax
  .cfi_def_cfa_register %rax
  sub $64, %rsp
  and $-64, %rsp
  mov %rax, 8(%rsp)
  // DW_CFA_def_cfa_expression: DW_OP_breg7 8, DW_OP_deref, DW_OP_plus_uconst 8
  .cfi_escape 0x0f, 5, 0x77, 8, 0x06, 0x23, 8
  call *%rdi
  mov 8(%rsp), %rsp
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_endproc
  .size call_through_expression_frame, . - call_through_expression_frame

  .section .note.GNU-stack, "", @progbits
