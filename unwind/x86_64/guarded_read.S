// Loads that may fault. Each returns {value, 1} in rax and rdx; the fault handler resumes a fault between
// hotseam_guarded_start and hotseam_guarded_failure at the latter, which returns {0, 0}. None touches the stack.

.macro entry name
  .globl \name
  .hidden \name
  .type \name, @function
\name:
.endm

.macro load name, instruction:vararg
  entry \name
  \instruction
  mov $1, %edx
  ret
  .size \name, . - \name
.endm

  .text
  .p2align 6
  .cfi_startproc
  entry hotseam_guarded_start
  load hotseam_guarded_load8, movq (%rdi), %rax
  load hotseam_guarded_load4, movl (%rdi), %eax
  load hotseam_guarded_load2, movzwl (%rdi), %eax
  load hotseam_guarded_load1, movzbl (%rdi), %eax
  // (to, from, unused, size)
  load hotseam_guarded_copy, rep movsb
  entry hotseam_guarded_failure
  xor %eax, %eax
  xor %edx, %edx
  ret
  .size hotseam_guarded_failure, . - hotseam_guarded_failure
  .cfi_endproc

  .section .note.GNU-stack, "", @progbits
