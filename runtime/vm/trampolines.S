// The boundary between C++ and managed code. trampolines.h describes each entry.

        .intel_syntax noprefix
        .text

        .set    HELPER_STUB_SIZE, 16
        .set    HELPER_STUB_COUNT, 32
        .set    SAVED_XMM, 16 * 8
        .set    SAVE_AREA_SIZE, SAVED_XMM + 15 * 32
        .set    HAS_VECTORS, 24

.macro LABEL name
        .globl  \name
        .hidden \name
\name:
.endm

.macro BEGIN name
        .balign 16
        .type   \name, @function
        LABEL   \name
        .cfi_startproc
.endm

.macro END name
        .cfi_endproc
        .size   \name, . - \name
.endm

// Runs `each number, register` for the general registers that a trampoline restores.
.macro FOR_GENERAL each
        \each   0, rax
        \each   1, rcx
        \each   2, rdx
        \each   3, rbx
        \each   6, rsi
        \each   7, rdi
        \each   8, r8
        \each   9, r9
        \each   10, r10
        \each   11, r11
        \each   12, r12
        \each   13, r13
        \each   14, r14
.endm

.macro SAVE_GENERAL number, register
        mov     [rsp + \number * 8], \register
.endm

.macro LOAD_GENERAL number, register
        mov     \register, [rsp + \number * 8]
.endm

.macro FOR_VECTOR each
        .irp    n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14
        \each   \n
        .endr
.endm

.macro SAVE_XMM n
        movaps  [rsp + SAVED_XMM + \n * 32], xmm\n
.endm

.macro LOAD_XMM n
        movaps  xmm\n, [rsp + SAVED_XMM + \n * 32]
.endm

.macro SAVE_YMM n
        vmovaps [rsp + SAVED_XMM + \n * 32], ymm\n
.endm

.macro LOAD_YMM n
        vmovaps ymm\n, [rsp + SAVED_XMM + \n * 32]
.endm

.macro GATHER_UPPER_HALF n
        vpor    xmm15, xmm15, [rsp + SAVED_XMM + \n * 32 + 16]
.endm

// After `push rbp; mov rbp, rsp`, at any alignment. Leaves rsp aligned, and pointing to the general registers.
.macro SAVE_REGISTERS
        sub     rsp, SAVE_AREA_SIZE
        and     rsp, -32
        FOR_GENERAL SAVE_GENERAL
        mov     rax, [rbp]
        SAVE_GENERAL 5, rax
        SAVE_GENERAL 15, r15
        cmp     byte ptr [r15 + HAS_VECTORS], 0
        jne     1f
        FOR_VECTOR SAVE_XMM
        jmp     2f
1:      FOR_VECTOR SAVE_YMM
        vzeroupper
2:
.endm

// Loading a ymm register, even with zeros, slows the SSE code that runs later. So that is done only if it matters.
.macro LOAD_REGISTERS
        FOR_GENERAL LOAD_GENERAL
        cmp     byte ptr [r15 + HAS_VECTORS], 0
        je      1f
        vpxor   xmm15, xmm15, xmm15
        FOR_VECTOR GATHER_UPPER_HALF
        vptest  xmm15, xmm15
        jz      1f
        FOR_VECTOR LOAD_YMM
        jmp     2f
1:      FOR_VECTOR LOAD_XMM
2:
.endm

.macro PUSH_PRESERVED register
        push    \register
        .cfi_adjust_cfa_offset 8
        .cfi_rel_offset \register, 0
.endm

.macro POP_PRESERVED register
        pop     \register
        .cfi_adjust_cfa_offset -8
        .cfi_restore \register
.endm

.macro ENTRY_PROLOGUE
        PUSH_PRESERVED rbp
        mov     rbp, rsp
        PUSH_PRESERVED rbx
        PUSH_PRESERVED r12
        PUSH_PRESERVED r13
        PUSH_PRESERVED r14
        PUSH_PRESERVED r15
        sub     rsp, 8
        .cfi_adjust_cfa_offset 8
.endm

// rdi: where to store rsp. rsi: the ThreadContext. rdx: the code. rcx: the EntryRegisters.
// Only rsp is trusted after the call: a filter returns with its parent's rbp.
BEGIN cilbridgeEnter
        ENTRY_PROLOGUE
        mov     [rdi], rsp
        mov     r15, rsi
        mov     r11, rdx
        mov     rbx, rcx
        mov     rdi, [rbx]
        mov     rsi, [rbx + 8]
        mov     rdx, [rbx + 16]
        mov     rcx, [rbx + 24]
        mov     r8, [rbx + 32]
        mov     r9, [rbx + 40]
        mov     rax, [rbx + 48]
        mov     rbx, [rbx + 56]
        test    rbx, rbx
        cmovnz  rbp, rbx
.LcallManaged:
        call    r11
        LABEL   cilbridgeEnterReturn
        add     rsp, 8
        .cfi_adjust_cfa_offset -8
        POP_PRESERVED r15
        POP_PRESERVED r14
        POP_PRESERVED r13
        POP_PRESERVED r12
        POP_PRESERVED rbx
        POP_PRESERVED rbp
        ret
END cilbridgeEnter

// r9: the DirectCall. The other argument registers are the callee's.
BEGIN cilbridgeEnterDirectly
        ENTRY_PROLOGUE
        mov     r15, [r9]
        mov     r11, [r9 + 8]
        mov     [r9 + 24], rsp
        jmp     .LcallManaged
END cilbridgeEnterDirectly

// rdi: the ThreadContext. rsi: the Landing, which is read in full before rsp moves above it.
BEGIN cilbridgeLand
        .cfi_undefined rip
        mov     r15, rdi
        mov     r11, [rsi]
        mov     rbp, [rsi + 8]
        mov     rcx, [rsi + 16]
        mov     rax, [rsi + 24]
        mov     rdx, [rsi + 32]
        test    rcx, rcx
        cmovnz  rsp, rcx
        jmp     r11
END cilbridgeLand

// The fault handler resumes here, with rsp aligned and the exit record set.
BEGIN cilbridgeNullFault
        .cfi_undefined rip
        call    cilbridgeOnNullFault@PLT
        ud2
END cilbridgeNullFault

// From here on, rbp is a managed frame or links to one.
        LABEL   cilbridgeTrampolinesBegin

// One stub for each Helper. It pushes its number.
BEGIN cilbridgeHelperStubs
        .set    helper, 0
        .rept   HELPER_STUB_COUNT
        .balign HELPER_STUB_SIZE
        .cfi_def_cfa_offset 8
        push    helper
        .cfi_def_cfa_offset 16
        jmp     .LcallHelper
        .set    helper, helper + 1
        .endr
.LcallHelper:
        PUSH_PRESERVED rbp
        mov     rbp, rsp
        .cfi_def_cfa_register rbp
        SAVE_REGISTERS
        mov     rdi, rsp
        mov     rsi, [rbp + 8]
        mov     rdx, [rbp + 16]
        call    cilbridgeOnHelper@PLT
        LOAD_REGISTERS
        leave
        .cfi_def_cfa rsp, 16
        .cfi_restore rbp
        add     rsp, 8
        .cfi_def_cfa_offset 8
        ret
END cilbridgeHelperStubs

// r11: the Method. Everything else is as its caller left it.
BEGIN cilbridgeFirstCall
        PUSH_PRESERVED rbp
        mov     rbp, rsp
        .cfi_def_cfa_register rbp
        SAVE_REGISTERS
        mov     rdi, rsp
        mov     rsi, rbp
        call    cilbridgeOnFirstCall@PLT
        LOAD_REGISTERS
        leave
        .cfi_def_cfa rsp, 8
        .cfi_restore rbp
        jmp     r11
END cilbridgeFirstCall

        LABEL   cilbridgeTrampolinesEnd

        .section .note.GNU-stack, "", @progbits
