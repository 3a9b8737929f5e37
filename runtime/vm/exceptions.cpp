#include "runtime/vm/exceptions.h"

#include "metadata/error.h"
#include "runtime/vm/calls.h"
#include "runtime/vm/exception_dispatch.h"
#include "runtime/vm/exception_trace.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime_state.h"
#include "runtime/vm/thread_state.h"

namespace cilbridge::vm {
namespace {

// Making an exception runs managed code, which can fail in turn. Past this depth it always will.
constexpr uint32_t kMaxNestedConversions = 8;
constexpr auto kOutOfMemoryResult = static_cast<int32_t>(0x8007000E);
constexpr std::string_view kOutOfMemoryText = "Exception of type 'System.OutOfMemoryException' was thrown.";

struct ExceptionClass {
  std::string_view nameSpace;
  std::string_view name;
  std::string_view subjectField = {};  // receives Error::subject
};

ExceptionClass classFor(ErrorKind kind) {
  constexpr std::string_view kFileName = "<FileName>k__BackingField";
  switch (kind) {
    case ErrorKind::BadImage: return {"System", "BadImageFormatException", "_fileName"};
    case ErrorKind::FileNotFound: return {"System.IO", "FileNotFoundException", kFileName};
    case ErrorKind::FileLoad: return {"System.IO", "FileLoadException", kFileName};
    case ErrorKind::TypeLoad: return {"System", "TypeLoadException", "_className"};
    case ErrorKind::MissingMethod: return {"System", "MissingMethodException"};
    case ErrorKind::MissingField: return {"System", "MissingFieldException"};
    case ErrorKind::MethodAccess: return {"System", "MethodAccessException"};
    case ErrorKind::FieldAccess: return {"System", "FieldAccessException"};
    case ErrorKind::TypeAccess: return {"System", "TypeAccessException"};
    case ErrorKind::InvalidProgram: return {"System", "InvalidProgramException"};
    case ErrorKind::AmbiguousImplementation: return {"System.Runtime", "AmbiguousImplementationException"};
    case ErrorKind::EntryPointNotFound: return {"System", "EntryPointNotFoundException"};
    case ErrorKind::DllNotFound: return {"System", "DllNotFoundException"};
    case ErrorKind::MarshalDirective: return {"System.Runtime.InteropServices", "MarshalDirectiveException"};
    case ErrorKind::Argument: return {"System", "ArgumentException"};
    case ErrorKind::NotSupported: return {"System", "NotSupportedException"};
    case ErrorKind::PlatformNotSupported: return {"System", "PlatformNotSupportedException"};
    default: return {"System", "InvalidOperationException"};
  }
}

std::string_view classNameFor(Fault fault) {
  switch (fault) {
    case Fault::NullReference: return "NullReferenceException";
    case Fault::IndexOutOfRange: return "IndexOutOfRangeException";
    case Fault::Overflow:
    case Fault::NotFinite: return "OverflowException";
    case Fault::DivideByZero: return "DivideByZeroException";
    case Fault::InvalidCast: return "InvalidCastException";
    case Fault::ArrayTypeMismatch: return "ArrayTypeMismatchException";
    case Fault::PlatformNotSupported: return "PlatformNotSupportedException";
  }
  internalError("compiled code threw an unknown fault");
}

void setTextField(Thread& thread, const Root& object, std::string_view field, std::string_view text) {
  gc::Object* string = makeString(thread, text);
  setReference(thread, object, field, string);
}

// Programs print the message, so it is dotnet's. Where we looked goes in the FusionLog, which ToString shows.
gc::Object* missingAssemblyException(Thread& thread, const Error& error) {
  std::string name = error.subject();
  if (name.find('/') == std::string::npos && name.find("PublicKey") == std::string::npos) {
    name +=
        name.find("Culture=") == std::string::npos ? ", Culture=neutral, PublicKeyToken=null" : ", PublicKeyToken=null";
  }
  const std::string message =
      fmt::format("Could not load file or assembly '{}'. The system cannot find the file specified.\n", name);
  const Root exception(thread, makeException(thread, "System.IO", "FileNotFoundException", message));
  setTextField(thread, exception, classFor(error.kind()).subjectField, name);
  setTextField(thread, exception, "<FusionLog>k__BackingField", error.what());
  return exception;
}

gc::Object* exceptionFor(Thread& thread, const Error& error) {
  if (error.kind() == ErrorKind::FileNotFound && !error.subject().empty())
    return missingAssemblyException(thread, error);
  const ExceptionClass chosen = classFor(error.kind());
  const Root exception(thread, makeException(thread, chosen.nameSpace, chosen.name, error.what()));
  if (!chosen.subjectField.empty() && !error.subject().empty()) {
    setTextField(thread, exception, chosen.subjectField, error.subject());
  }
  return exception;
}

gc::Object* spareOutOfMemory(Thread& thread) {
  gc::Object* spare = gc::HandleTable::get(thread.shared().spareOutOfMemory);
  clearTrace(thread, spare);
  return spare;
}

class Conversion {
 public:
  explicit Conversion(Thread& thread) : thread_(thread), depth_(thread.state().exceptionsBeingMade) { ++depth_; }
  ~Conversion() { --depth_; }
  Conversion(const Conversion&) = delete;
  Conversion& operator=(const Conversion&) = delete;

  gc::Object* convert(const std::exception& exception) const {
    if (dynamic_cast<const std::bad_alloc*>(&exception) != nullptr) {
      return depth_ > 1 ? spareOutOfMemory(thread_)
                        : makeException(thread_, "System", "OutOfMemoryException", kOutOfMemoryText);
    }
    if (depth_ > kMaxNestedConversions) internalError(fmt::format("cannot make an exception: {}", exception.what()));
    if (const auto* error = dynamic_cast<const Error*>(&exception)) return exceptionFor(thread_, *error);
    return makeException(thread_, "System.Runtime.InteropServices", "SEHException", exception.what());
  }

 private:
  Thread& thread_;
  uint32_t& depth_;
};

// Runs no managed code.
std::string summaryOf(Thread& thread, gc::Object* exception) {
  std::string summary = typeOf(exception).displayName();
  gc::Object* message = getReference(exception, fieldNamed(thread.shared().core.exception, "_message"));
  return message != nullptr ? summary + ": " + StringView(message).utf8() : summary;
}

}  // namespace

struct ManagedException::Held {
  Held(gc::HandleTable& table, gc::Object* exception, std::string text)
      : handles(table), handle(table.allocate(gc::HandleKind::Strong, exception)), summary(std::move(text)) {}
  ~Held() { handles.free(handle); }
  Held(const Held&) = delete;
  Held& operator=(const Held&) = delete;

  gc::HandleTable& handles;
  gc::Handle handle;
  std::string summary;
};

ManagedException::ManagedException(Thread& thread, gc::Object* exception)
    : held_(std::make_shared<Held>(thread.shared().heap.handles(), exception, summaryOf(thread, exception))) {}

gc::Object* ManagedException::object() const { return gc::HandleTable::get(held_->handle); }
const char* ManagedException::what() const noexcept { return held_->summary.c_str(); }

gc::Object* makeException(Thread& thread, std::string_view nameSpace, std::string_view name, std::string_view message) {
  const CoreMembers& core = thread.shared().core;
  types::Type& type = thread.types().coreType(nameSpace, name);
  const Root exception(thread, allocateObject(thread, type));
  if (message.empty()) {
    call(thread, methodNamed(type, ".ctor", 0), exception);
    return exception;
  }
  const std::array<types::Type*, 2> messageAndInner = {&core.string, &core.exception};
  types::Method* constructor = type.findMethod(".ctor", messageAndInner);
  if (constructor == nullptr) constructor = &methodNamed(type, ".ctor", {&core.string});
  const Root text(thread, makeString(thread, message));
  call(thread, *constructor, exception, text, nullptr);
  return exception;
}

gc::Object* toManagedException(Thread& thread, const std::exception& exception) {
  if (const auto* managed = dynamic_cast<const ManagedException*>(&exception)) return managed->object();
  if (dynamic_cast<const ShutdownRequested*>(&exception) != nullptr) throw ShutdownRequested();
  const Conversion conversion(thread);
  try {
    return conversion.convert(exception);
  } catch (const std::exception& failure) {
    return toManagedException(thread, failure);
  }
}

void makeSpareOutOfMemory(Thread& thread) {
  const Root spare(thread, allocateObject(thread, thread.types().coreType("System", "OutOfMemoryException")));
  fieldOf<int32_t>(spare, "_HResult") = kOutOfMemoryResult;
  setTextField(thread, spare, "_message", kOutOfMemoryText);
  thread.shared().spareOutOfMemory = thread.shared().heap.handles().allocate(gc::HandleKind::Strong, spare);
}

void throwManaged(Thread& thread, gc::Object* exception) { throw ManagedException(thread, exception); }

void throwManaged(Thread& thread, std::string_view nameSpace, std::string_view name, std::string_view message) {
  throwManaged(thread, makeException(thread, nameSpace, name, message));
}

void throwArgument(Thread& thread, std::string_view name, std::string_view parameter, std::string_view message) {
  const Root exception(thread, makeException(thread, "System", name, message));
  if (!parameter.empty()) setTextField(thread, exception, "_paramName", parameter);
  throwManaged(thread, exception);
}

gc::Object* makeFault(Thread& thread, Fault fault) { return makeException(thread, "System", classNameFor(fault)); }

void throwFault(Thread& thread, Fault fault) { throwManaged(thread, makeFault(thread, fault)); }

}  // namespace cilbridge::vm
