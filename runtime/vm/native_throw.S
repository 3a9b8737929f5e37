// Where the platform's unwinder resumes when a native exception reaches a managed frame; see native_exceptions.cpp.

        .intel_syntax noprefix
        .text

// rax: the exception. rdx: the frame's return address. rbp: the frame.
        .balign 16
        .globl  cilbridgeNativeThrow
        .hidden cilbridgeNativeThrow
        .type   cilbridgeNativeThrow, @function
cilbridgeNativeThrow:
        .cfi_startproc
        .cfi_undefined rip
        mov     rdi, rax
        mov     rsi, rbp
        and     rsp, -16
        call    cilbridgeOnNativeThrow@PLT
        ud2
        .cfi_endproc
        .size   cilbridgeNativeThrow, . - cilbridgeNativeThrow

        .section .note.GNU-stack, "", @progbits
