#include "interop/remoting/proxies/faults.h"

#include <algorithm>

#include "interop/remoting/serialization/library.h"
#include "runtime/types/assignability.h"
#include "runtime/vm/calls.h"
#include "runtime/vm/objects.h"

namespace cilbridge::remoting {
namespace {

constexpr uint64_t kFaultDetailId = 0xC11B'41D6'E0E1'0002;

}  // namespace

rpc::Failure describeException(vm::Thread& thread, gc::Object* exception) {
  const vm::Root thrown(thread, exception);
  // IL can throw any object.
  types::Type& type = vm::typeOf(exception);
  if (!types::derivesFrom(type, thread.types().core(types::CoreType::Exception))) {
    return {rpc::FailureKind::Failed, "the method threw a " + type.displayName()};
  }
  vm::Root reason(thread);
  types::Method& describe = libraryMethod(*Library::of(thread).faults, "Describe");
  const auto detail =
      vm::ArrayView(vm::call<gc::Object*>(thread, describe, thrown, reason.address())).elements<uint8_t>();
  return {rpc::FailureKind::Failed, vm::StringView(reason).utf8(), {{kFaultDetailId, {detail.begin(), detail.end()}}}};
}

gc::Object* exceptionFor(vm::Thread& thread, const rpc::Failure& failure, Session* session, types::Method* method) {
  types::Method& rebuild = libraryMethod(*Library::of(thread).faults, "Rebuild");
  const std::string text =
      method == nullptr ? failure.what() : fmt::format("{} failed: {}", method->displayName(), failure.what());
  const vm::Root message(thread, vm::makeString(thread, text));
  vm::Root detail(thread);
  std::vector<types::Type*> contracts;
  if (const auto found = failure.details().find(kFaultDetailId);
      found != failure.details().end() && method != nullptr) {
    types::Type& byteArray = thread.types().core(types::CoreType::Byte).vectorType();
    detail.set(vm::allocateVector(thread, byteArray, static_cast<int64_t>(found->second.size())));
    std::copy(found->second.begin(), found->second.end(), vm::ArrayView(detail).elements<uint8_t>().begin());
    contracts = session->terms().contracts;
    contracts.push_back(&method->owner());
  }
  return vm::call<gc::Object*>(thread, rebuild, failure.kind(), message, detail, &contracts);
}

}  // namespace cilbridge::remoting
