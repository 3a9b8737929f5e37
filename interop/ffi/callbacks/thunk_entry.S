// Where a hot thunk goes. It keeps a CallbackFrame (thunk_pool.h) at rsp.

        .intel_syntax noprefix
        .text

        .set    SSE_ARGUMENTS, 6 * 8
        .set    STACK_ARGUMENTS, 14 * 8
        .set    RESULTS, 15 * 8
        .set    FRAME_SIZE, 20 * 8

// r10: the ThunkSlot. r11: the ThunkPage. Everything else is as the native caller left it.
.macro THUNK_ENTRY name, savesSse
        .balign 16
        .globl  \name
        .hidden \name
        .type   \name, @function
\name:
        .cfi_startproc
        push    rbp
        .cfi_def_cfa_offset 16
        .cfi_offset rbp, -16
        mov     rbp, rsp
        .cfi_def_cfa_register rbp
        sub     rsp, FRAME_SIZE
        .set    place, 0
        .irp    register, rdi, rsi, rdx, rcx, r8, r9
        mov     [rsp + place], \register
        .set    place, place + 8
        .endr
        .if     \savesSse
        .irp    n, 0, 1, 2, 3, 4, 5, 6, 7
        movsd   [rsp + SSE_ARGUMENTS + \n * 8], xmm\n
        .endr
        .endif
        lea     rax, [rbp + 16]
        mov     [rsp + STACK_ARGUMENTS], rax
        mov     rdi, r11
        mov     rsi, r10
        mov     rdx, rsp
        call    cilbridgeOnThunk@PLT
        mov     rax, [rsp + RESULTS]
        mov     rdx, [rsp + RESULTS + 8]
        movsd   xmm0, [rsp + RESULTS + 16]
        movsd   xmm1, [rsp + RESULTS + 24]
        leave
        .cfi_def_cfa rsp, 8
        .cfi_restore rbp
        ret
        .cfi_endproc
        .size   \name, . - \name
.endm

        THUNK_ENTRY cilbridgeThunkEntry, 1
        THUNK_ENTRY cilbridgeIntegerThunkEntry, 0

        .section .note.GNU-stack, "", @progbits
