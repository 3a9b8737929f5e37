#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace cilbridge::vm {

// The runtime's services to compiled code. A call is `call [r15 + helpers[n]]` with the operands in r10 and r11, at any
// stack alignment; the result comes back in r11. Every other register but the flags and xmm15 is preserved, and the
// references among them are updated as the call's Safepoint describes. All of them keep errno.
enum class Helper : uint8_t {
  Poll,              // ()
  LeaveNative,       // (): waits out a collection, leaving the exit record as the native call set it
  Allocate,          // (Type*) -> object, registered for finalization if it has a finalizer
  AllocateVector,    // (Type*, int64 length) -> array
  AllocateArray,     // (Method* constructor, const int32* arguments) -> array
  InitializeType,    // (Type*) -> nonzero
  ThreadStatic,      // (Field*) -> address, also left in threadStatics
  ResolveVirtual,    // (object, Method* declared) -> entry, also left in the DispatchTable
  TestType,          // (object, Type*) -> 1 or 0, also left in the DispatchTable
  CheckUnbox,        // (object, Type*): throws InvalidCastException unless canUnboxAs
  MethodHandle,      // (Method*) -> the object inside a RuntimeMethodHandle
  FieldHandle,       // (Field*) -> the object inside a RuntimeFieldHandle
  MethodIsHot,       // (Method*): Compiler::promote
  LoopIsHot,         // (Method*, IL offset) -> Compiler::loopEntry
  Throw,             // (object): null throws NullReferenceException
  Rethrow,           // (object)
  ResumeUnwind,      // (object, the word that the landing received): at the end of a finally or fault
  ThrowFault,        // (Fault)
  ThrowInvalidCast,  // (object, Type*)
  Count,
};

enum class Fault : uint8_t {
  NullReference,
  IndexOutOfRange,
  Overflow,
  DivideByZero,
  NotFinite,
  InvalidCast,
  ArrayTypeMismatch,
  PlatformNotSupported,
};

enum class ThreadMode : uint32_t { Managed, Native };

// The part of a Thread that compiled code reaches through r15.
//
// Before a call with the Runtime or Unmanaged convention, code stores rbp and the return address in the exit record.
// Around an Unmanaged one it also sets `mode` with plain stores, and afterwards calls LeaveNative if `pollRequested`.
struct ThreadContext {
  std::byte* allocationCursor;  // these two are the gc::AllocationBuffer
  std::byte* allocationLimit;
  std::atomic<uint32_t> pollRequested;
  std::atomic<ThreadMode> mode;
  bool hasVectors;  // tells the trampolines to preserve all 32 bytes of a vector register
  std::byte* exitFrame;
  const std::byte* exitAddress;
  uintptr_t* exitRegisters;  // indexed by Register; set by helper calls alone
  uintptr_t heapBase;        // these three are the gc::CardTable
  uintptr_t heapSize;
  uintptr_t biasedCards;
  void** threadStatics;  // by threadStaticIndex, any of which may be read; null until first used
  std::array<const void*, size_t(Helper::Count)> helpers;
};

}  // namespace cilbridge::vm
