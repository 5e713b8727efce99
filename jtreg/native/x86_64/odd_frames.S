// Frames that no compiler would write.

.macro FUNCTION name
  .globl \name
  .hidden \name
  .type \name, @function
\name:
.endm

.macro SPIN
  mov $1000000, %eax
1:
  dec %eax
  jnz 1b
.endm

  .text

// Correct, but only for an unwinder that evaluates expressions: %rbx holds the complement of the CFA.
FUNCTION call_with_computed_cfa
  .cfi_startproc
  push %rbx
  .cfi_def_cfa_offset 16
  .cfi_offset %rbx, -16
  lea 16(%rsp), %rbx
  not %rbx
  .cfi_escape 0x0f, 3, 0x73, 0, 0x20  // DW_CFA_def_cfa_expression: DW_OP_breg3 0, DW_OP_not
  call *%rdi
  pop %rbx
  .cfi_def_cfa %rsp, 8
  .cfi_restore %rbx
  ret
  .cfi_endproc
  .size call_with_computed_cfa, . - call_with_computed_cfa

// Says that %rbp leads to the caller, and then overwrites it.
FUNCTION spin_with_garbage_frame_pointer
  .cfi_startproc
  push %rbp
  .cfi_def_cfa %rbp, 16
  .cfi_offset %rbp, -16
  mov %rdi, %rbp
  SPIN
  pop %rbp
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_endproc
  .size spin_with_garbage_frame_pointer, . - spin_with_garbage_frame_pointer

// Claims a frame of a gigabyte.
FUNCTION spin_with_wrong_cfi
  .cfi_startproc
  .cfi_def_cfa_offset 0x40000000
  SPIN
  ret
  .cfi_endproc
  .size spin_with_wrong_cfi, . - spin_with_wrong_cfi

// Has no rules, so only its instructions lead to the caller. A zero looks like the end of the stack, and is not.
FUNCTION spin_without_cfi
  push %rbp
  push $0
  xor %ebp, %ebp
  SPIN
  pop %rax
  pop %rbp
  ret
  .size spin_without_cfi, . - spin_without_cfi

// Sets the alignment check flag, which a signal handler inherits. HotSpot does so as it identifies the processor.
FUNCTION spin_with_alignment_check
  pushfq
  pushfq
  btsq $18, (%rsp)
  popfq
  SPIN
  popfq
  ret
  .size spin_with_alignment_check, . - spin_with_alignment_check

// Moves to another stack, as a coroutine does, and its rules do not say so.
FUNCTION spin_on_stack
  .cfi_startproc
  xchg %rdi, %rsp
  SPIN
  mov %rdi, %rsp
  ret
  .cfi_endproc
  .size spin_on_stack, . - spin_on_stack

  .section .note.GNU-stack, "", @progbits
