#include "corelib/reflection/support.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <string>

#include "metadata/attributes.h"
#include "metadata/image.h"
#include "runtime/vm/stack_trace.h"

namespace cilbridge::corelib {
namespace {

using types::Method;
using types::Type;

// A mark lies a few frames up, and only reflection's frames come between it and the callers that it asks for.
constexpr size_t kMaxCrawledFrames = 64;

bool invokesForOthers(Method& method) {
  static constexpr std::array<std::string_view, 15> kInvokers = {
      "Activator",         "ActivatorCache",      "ConstructorInfo",     "ConstructorInvoker",     "Delegate",
      "DynamicMethod",     "MethodBase",          "MethodBaseInvoker",   "MethodInvoker",          "PropertyInfo",
      "RuntimeMethodInfo", "RuntimePropertyInfo", "RuntimeMethodHandle", "RuntimeConstructorInfo", "RuntimeType"};
  if (method.kind() == types::MethodKind::Synthetic) return method.name().starts_with("InvokeStub_");
  Type& owner = method.owner();
  return &owner.module()->assembly() == &owner.system().coreLib() &&
         std::find(kInvokers.begin(), kInvokers.end(), owner.name()) != kInvokers.end();
}

}  // namespace

void throwFromResource(Thread& thread, std::string_view exception, std::string_view resource) {
  Method& lookUp = vm::methodNamed(thread.types().coreType("System", "SR"), "GetResourceString", 1);
  auto* text = vm::call<gc::Object*>(thread, lookUp, vm::makeString(thread, resource));
  const std::string message = text != nullptr ? vm::StringView(text).utf8() : std::string(resource);
  const size_t dot = exception.rfind('.');
  vm::throwManaged(thread, exception.substr(0, dot), exception.substr(dot + 1), message);
}

gc::Object* makePrimitiveArray(Thread& thread, types::CoreType element, const void* elements, size_t count) {
  gc::Object* array =
      vm::allocateVector(thread, thread.types().core(element).vectorType(), static_cast<int64_t>(count));
  const vm::ArrayView view(array);
  if (count != 0) std::memcpy(view.data(), elements, count * view.elementSize());
  return array;
}

gc::Object* makeTypeArray(Thread& thread, types::TypeList list, TypeArray kind) {
  types::TypeSystem& system = thread.types();
  Type& element =
      kind == TypeArray::OfType ? system.coreType("System", "Type") : system.core(types::CoreType::RuntimeType);
  return makeReferenceArray(thread, element, list.size(),
                            [&](size_t i) { return vm::runtimeTypeOf(thread, *list[i]); });
}

gc::Object* makeTypeArguments(Thread& thread, types::TypeList arguments, Bool asRuntimeTypes) {
  if (arguments.empty()) return nullptr;
  return makeTypeArray(thread, arguments, isTrue(asRuntimeTypes) ? TypeArray::OfRuntimeType : TypeArray::OfType);
}

std::vector<Type*> typesOfHandles(const uintptr_t* handles, int32_t count) {
  std::vector<Type*> list;
  for (const uintptr_t handle : std::span(handles, static_cast<size_t>(count))) {
    if (handle == 0) fail(ErrorKind::Argument, "A type argument's handle is null.");
    list.push_back(Type::fromHandle(handle));
  }
  return list;
}

Method* methodAtMark(Thread& thread, StackCrawlMarkHandle mark) {
  if (mark.mark == nullptr) return nullptr;
  const std::vector<vm::StackFrame> frames = vm::captureStack(thread, kMaxCrawledFrames);
  auto frame = std::find_if(frames.begin(), frames.end(), [&](const vm::StackFrame& each) {
    return std::less<const void*>()(mark.mark, each.framePointer);
  });
  if (frame == frames.end()) return nullptr;
  // The mark's owner is never inlined, so it is the last of the methods that share its frame.
  while (frame + 1 != frames.end() && frame[1].framePointer == frame->framePointer) ++frame;

  // StackCrawlMark's values count callers: LookForMe, LookForMyCaller, LookForMyCallersCaller.
  for (int32_t callers = *mark.mark; callers > 0; --callers) {
    frame = std::find_if(frame + 1, frames.end(),
                         [](const vm::StackFrame& each) { return !invokesForOthers(*each.method); });
    if (frame == frames.end()) return nullptr;
  }
  return frame->method;
}

std::string_view fileOf(const types::Module& module) {
  const std::string& path = module.image().path();
  return path.starts_with('/') ? std::string_view(path) : std::string_view();
}

bool isVisibleEverywhere(Type& type) {
  using metadata::TypeAttributes;
  const auto allVisible = [](types::TypeList list) {
    return std::all_of(list.begin(), list.end(), [](Type* each) { return isVisibleEverywhere(*each); });
  };
  if (type.isGenericParameter()) return true;
  if (type.kind() == types::TypeKind::FunctionPointer) {
    return isVisibleEverywhere(*type.pointedSignature().returnType) && allVisible(type.pointedSignature().parameters);
  }
  if (type.element() != nullptr) return isVisibleEverywhere(*type.element());

  const uint32_t visibility = type.attributes() & TypeAttributes::kVisibilityMask;
  Type* enclosing = type.enclosingType();
  const bool isPublic = enclosing == nullptr
                            ? visibility == TypeAttributes::kPublic
                            : visibility == TypeAttributes::kNestedPublic && isVisibleEverywhere(*enclosing);
  return isPublic && allVisible(type.typeArguments());
}

}  // namespace cilbridge::corelib
