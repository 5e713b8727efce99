// Frames that no compiler would write.
.macro FUNCTION name
  .globl \name
  .hidden \name
  .type \name, %function
\name:
.endm

.macro SPIN
  mov w9, #0xf0000
1:
  subs w9, w9, #1
  b.ne 1b
.endm

  .text

// Correct, but only for an unwinder that evaluates expressions: x19 holds the complement of the CFA.
FUNCTION call_with_computed_cfa
  .cfi_startproc
  stp x19, x30, [sp, #-16]!
  .cfi_def_cfa_offset 16
  .cfi_offset x19, -16
  .cfi_offset x30, -8
  add x19, sp, #16
  mvn x19, x19
  .cfi_escape 0x0f, 3, 0x83, 0, 0x20  // DW_CFA_def_cfa_expression: DW_OP_breg19 0, DW_OP_not
  blr x0
  ldp x19, x30, [sp], #16
  .cfi_def_cfa sp, 0
  .cfi_restore x19
  .cfi_restore x30
  ret
  .cfi_endproc
  .size call_with_computed_cfa, . - call_with_computed_cfa

// Says that x29 leads to the caller, and then overwrites it.
FUNCTION spin_with_garbage_frame_pointer
  .cfi_startproc
  stp x29, x30, [sp, #-16]!
  .cfi_def_cfa x29, 16
  .cfi_offset x29, -16
  .cfi_offset x30, -8
  mov x29, x0
  SPIN
  ldp x29, x30, [sp], #16
  .cfi_def_cfa sp, 0
  ret
  .cfi_endproc
  .size spin_with_garbage_frame_pointer, . - spin_with_garbage_frame_pointer

// Claims a frame of a gigabyte.
FUNCTION spin_with_wrong_cfi
  .cfi_startproc
  .cfi_def_cfa_offset 0x40000000
  .cfi_offset x30, -8
  SPIN
  ret
  .cfi_endproc
  .size spin_with_wrong_cfi, . - spin_with_wrong_cfi

// Has no rules, so only its instructions lead to the caller. A zero looks like the end of the stack, and is not.
FUNCTION spin_without_cfi
  stp x29, x30, [sp, #-16]!
  stp xzr, xzr, [sp, #-16]!
  mov x30, #0
  mov x29, #0
  SPIN
  add sp, sp, #16
  ldp x29, x30, [sp], #16
  ret
  .size spin_without_cfi, . - spin_without_cfi

// A program cannot ask this processor to check alignment, so this only has no rules.
FUNCTION spin_with_alignment_check
  SPIN
  ret
  .size spin_with_alignment_check, . - spin_with_alignment_check

// Moves to another stack, as a coroutine does, and its rules do not say so.
FUNCTION spin_on_stack
  .cfi_startproc
  mov x10, sp
  mov sp, x0
  SPIN
  mov sp, x10
  ret
  .cfi_endproc
  .size spin_on_stack, . - spin_on_stack

  .section .note.GNU-stack, "", %progbits
