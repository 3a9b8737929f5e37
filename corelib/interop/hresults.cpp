#include "corelib/interop/hresults.h"

#include <algorithm>
#include <array>

#include "metadata/error.h"
#include "runtime/types/type_system.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/objects.h"

namespace cilbridge::corelib {
namespace {

struct HResultMeaning {
  uint32_t code;
  std::string_view nameSpace;
  std::string_view name;
};

// As Marshal.GetExceptionForHR answers on .NET 10.
constexpr auto kHResultMeanings = std::to_array<HResultMeaning>({
    {0x80004001, "System", "NotImplementedException"},
    {0x80004002, "System", "InvalidCastException"},
    {0x80004003, "System", "NullReferenceException"},
    {0x8002000E, "System.Reflection", "TargetParameterCountException"},
    {0x80020012, "System", "DivideByZeroException"},
    {0x80030003, "System.IO", "DirectoryNotFoundException"},
    {0x80070002, "System.IO", "FileNotFoundException"},
    {0x80070003, "System.IO", "DirectoryNotFoundException"},
    {0x80070004, "System.IO", "FileLoadException"},
    {0x80070005, "System", "UnauthorizedAccessException"},
    {0x8007000B, "System", "BadImageFormatException"},
    {0x8007000E, "System", "OutOfMemoryException"},
    {0x80070015, "System.IO", "FileNotFoundException"},
    {0x80070020, "System.IO", "FileLoadException"},
    {0x80070021, "System.IO", "FileLoadException"},
    {0x80070026, "System.IO", "EndOfStreamException"},
    {0x80070035, "System.IO", "FileNotFoundException"},
    {0x80070043, "System.IO", "FileNotFoundException"},
    {0x80070057, "System", "ArgumentException"},
    {0x8007006E, "System.IO", "FileLoadException"},
    {0x8007007B, "System.IO", "FileNotFoundException"},
    {0x8007007E, "System.IO", "FileNotFoundException"},
    {0x800700B6, "System", "BadImageFormatException"},
    {0x800700C0, "System", "BadImageFormatException"},
    {0x800700C1, "System", "BadImageFormatException"},
    {0x800700CE, "System.IO", "PathTooLongException"},
    {0x80070216, "System", "ArithmeticException"},
    {0x800703E6, "System", "BadImageFormatException"},
    {0x800703E9, "System", "StackOverflowException"},
    {0x800703ED, "System.IO", "FileLoadException"},
    {0x800703EE, "System.IO", "FileLoadException"},
    {0x80070459, "System", "ArgumentOutOfRangeException"},
    {0x8007045A, "System.IO", "FileLoadException"},
    {0x80070482, "System", "BadImageFormatException"},
    {0x80070485, "System.IO", "FileNotFoundException"},
    {0x80070570, "System", "BadImageFormatException"},
    {0x80070571, "System.IO", "FileLoadException"},
    {0x80070574, "System.IO", "FileNotFoundException"},
    {0x80131013, "System", "TypeUnloadedException"},
    {0x80131016, "System.IO", "FileLoadException"},
    {0x80131018, "System", "BadImageFormatException"},
    {0x8013101B, "System", "BadImageFormatException"},
    {0x80131040, "System.IO", "FileLoadException"},
    {0x80131047, "System.IO", "FileLoadException"},
    {0x80131058, "System", "BadImageFormatException"},
    {0x8013106A, "System.Runtime", "AmbiguousImplementationException"},
    {0x80131107, "System", "BadImageFormatException"},
    {0x8013110E, "System", "BadImageFormatException"},
    {0x80131124, "System", "BadImageFormatException"},
    {0x80131192, "System", "BadImageFormatException"},
    {0x801311E6, "System", "MethodAccessException"},
    {0x8013141A, "System.Security", "SecurityException"},
    {0x8013141D, "System", "BadImageFormatException"},
    {0x8013141E, "System.Security", "SecurityException"},
    {0x80131420, "System.Security", "SecurityException"},
    {0x80131430, "System.Security.Cryptography", "CryptographicException"},
    {0x80131500, "System", "Exception"},
    {0x80131501, "System", "SystemException"},
    {0x80131502, "System", "ArgumentOutOfRangeException"},
    {0x80131503, "System", "ArrayTypeMismatchException"},
    {0x80131506, "System", "ExecutionEngineException"},
    {0x80131507, "System", "FieldAccessException"},
    {0x80131508, "System", "IndexOutOfRangeException"},
    {0x80131509, "System", "InvalidOperationException"},
    {0x8013150A, "System.Security", "SecurityException"},
    {0x8013150C, "System.Runtime.Serialization", "SerializationException"},
    {0x8013150D, "System.Security", "VerificationException"},
    {0x80131510, "System", "MethodAccessException"},
    {0x80131511, "System", "MissingFieldException"},
    {0x80131512, "System", "MissingMemberException"},
    {0x80131513, "System", "MissingMethodException"},
    {0x80131514, "System", "MulticastNotSupportedException"},
    {0x80131515, "System", "NotSupportedException"},
    {0x80131516, "System", "OverflowException"},
    {0x80131517, "System", "RankException"},
    {0x80131518, "System.Threading", "SynchronizationLockException"},
    {0x80131519, "System.Threading", "ThreadInterruptedException"},
    {0x8013151A, "System", "MemberAccessException"},
    {0x80131520, "System.Threading", "ThreadStateException"},
    {0x80131522, "System", "TypeLoadException"},
    {0x80131523, "System", "EntryPointNotFoundException"},
    {0x80131524, "System", "DllNotFoundException"},
    {0x80131525, "System.Threading", "ThreadStartException"},
    {0x80131528, "System", "NotFiniteNumberException"},
    {0x80131529, "System", "DuplicateWaitObjectException"},
    {0x80131530, "System.Threading", "ThreadAbortException"},
    {0x80131531, "System.Runtime.InteropServices", "InvalidOleVariantTypeException"},
    {0x80131532, "System.Resources", "MissingManifestResourceException"},
    {0x80131534, "System", "TypeInitializationException"},
    {0x80131535, "System.Runtime.InteropServices", "MarshalDirectiveException"},
    {0x80131537, "System", "FormatException"},
    {0x80131539, "System", "PlatformNotSupportedException"},
    {0x8013153A, "System", "InvalidProgramException"},
    {0x8013153B, "System", "OperationCanceledException"},
    {0x8013153E, "System", "MissingMethodException"},
    {0x80131541, "System", "DataMisalignedException"},
    {0x80131542, "System.Diagnostics.Contracts", "ContractException"},
    {0x80131543, "System", "TypeAccessException"},
    {0x80131578, "System", "InsufficientExecutionStackException"},
    {0x80131600, "System", "ApplicationException"},
    {0x80131601, "System.Reflection", "InvalidFilterCriteriaException"},
    {0x80131602, "System", "MissingMethodException"},
    {0x80131603, "System.Reflection", "TargetException"},
    {0x80131604, "System", "MissingMethodException"},
    {0x80131605, "System.Reflection", "CustomAttributeFormatException"},
    {0x80131620, "System.IO", "IOException"},
    {0x80131621, "System.IO", "FileLoadException"},
    {0x80131622, "System", "ObjectDisposedException"},
});

}  // namespace

gc::Object* exceptionForHResult(vm::Thread& thread, uint32_t code) {
  const auto* found = std::find_if(kHResultMeanings.begin(), kHResultMeanings.end(),
                                   [&](const HResultMeaning& meaning) { return meaning.code == code; });
  const bool isKnown = found != kHResultMeanings.end();
  const HResultMeaning meaning =
      isKnown ? *found : HResultMeaning{code, "System.Runtime.InteropServices", "COMException"};
  const bool hasOwnMessage =
      isKnown && thread.types().coreType(meaning.nameSpace, meaning.name).defaultConstructor() != nullptr;
  gc::Object* exception =
      vm::makeException(thread, meaning.nameSpace, meaning.name, hasOwnMessage ? "" : fmt::format("0x{:08X}", code));
  vm::fieldOf<uint32_t>(exception, "_HResult") = code;
  return exception;
}

}  // namespace cilbridge::corelib
