#include <capnp/serialize.h>

#include <array>
#include <cstring>

#include "interop/remoting/proxies/exception_types.h"
#include "interop/remoting/proxies/fault_format.h"
#include "interop/remoting/proxies/faults.h"
#include "interop/remoting/proxies/values.h"
#include "interop/remoting/rpc/message_stream.h"
#include "metadata/error.h"
#include "runtime/vm/calls.h"
#include "runtime/vm/objects.h"

namespace cilbridge::remoting {
namespace {

using types::CoreType;

[[noreturn]] void failBadFault() {
  throw rpc::Failure(rpc::FailureKind::Failed, "the description of an exception is malformed");
}

types::Method& methodOf(types::Type& type, std::string_view name, std::initializer_list<CoreType> parameters) {
  std::vector<types::Type*> resolved;
  for (const CoreType parameter : parameters) resolved.push_back(&type.system().core(parameter));
  types::Method* method = type.findMethod(name, resolved);
  if (method == nullptr) fail(ErrorKind::MissingMethod, "{} lacks the expected {}", type.displayName(), name);
  return *method;
}

types::Type& libraryType(types::Module& library, std::string_view name) {
  types::Type* type = library.findType("Cilbridge", name);
  if (type == nullptr) fail(ErrorKind::TypeLoad, "Cilbridge.dll has no type {}", name);
  return *type;
}

capnp::AnyPointer::Reader pointerAt(capnp::AnyStruct::Reader fields, unsigned index) {
  if (index >= fields.getPointerSection().size()) failBadFault();
  return fields.getPointerSection()[index];
}

std::string utf8Of(gc::Object* string) { return string != nullptr ? vm::StringView(string).utf8() : std::string(); }

// Builds the records from last to first, so that what one refers to is there already.
class FaultReader {
 public:
  FaultReader(vm::Thread& thread, types::Type& contract, types::Module& library)
      : thread_(thread), contract_(contract), library_(library) {}

  gc::Object* read(const std::vector<uint8_t>& detail) {
    auto words = kj::heapArray<capnp::word>(detail.size() / sizeof(capnp::word));
    if (words.size() == 0) failBadFault();
    std::memcpy(words.asBytes().begin(), detail.data(), words.asBytes().size());
    rpc::Message message(std::move(words), {});
    auto list = message.reader().getRoot<capnp::AnyPointer>().getAs<capnp::AnyList>();
    if (list.getElementSize() != capnp::ElementSize::POINTER || list.size() == 0 || list.size() > exceptions_.size()) {
      failBadFault();
    }
    const auto records = list.as<capnp::List<capnp::AnyPointer>>();
    for (unsigned i = records.size(); i-- > 0;) exceptions_[i] = readRecord(records[i].getAs<capnp::AnyStruct>());
    return exceptions_[0];
  }

 private:
  gc::Object* text(fault::Head field) { return *static_cast<gc::Object**>(head_.addresses()[field]); }
  uint32_t number(fault::Head field) { return *static_cast<uint32_t*>(head_.addresses()[field]); }

  gc::Object* built(uint32_t record) const {
    if (record >= exceptions_.size() || exceptions_[record] == nullptr) failBadFault();
    return exceptions_[record];
  }
  gc::Object* inner() { return number(fault::kInner) == fault::kNoRecord ? nullptr : built(number(fault::kInner)); }

  gc::Object* readRecord(capnp::AnyStruct::Reader record) {
    readStruct(thread_, headPlan_, pointerAt(record, fault::kHead), head_.addresses());
    if (text(fault::kMessage) == nullptr) failBadFault();
    vm::Root exception(thread_);
    if (types::Type* type = findAllowedException(thread_.runtime(), contract_, utf8Of(text(fault::kAssembly)),
                                                 utf8Of(text(fault::kTypeName)))) {
      exception.set(makeAs(*type, pointerAt(record, fault::kFields)));
    }
    if (exception == nullptr) exception.set(makeStandIn());

    vm::call(thread_, fault::exceptionMethod(thread_, "set_HResult"), exception, number(fault::kHResult));
    if (text(fault::kStackTrace) != nullptr) {
      types::Type& dispatchInfo = thread_.types().coreType("System.Runtime.ExceptionServices", "ExceptionDispatchInfo");
      vm::call(thread_, methodOf(dispatchInfo, "SetRemoteStackTrace", {CoreType::Exception, CoreType::String}),
               exception, text(fault::kStackTrace));
    }
    return exception;
  }

  // A type may compose its message from fields that do not travel. Then it is tried with the finished message and no
  // fields; null if even that would show a wrong message.
  gc::Object* makeAs(types::Type& type, capnp::AnyPointer::Reader fields) {
    vm::Root exception(thread_, makeBare(type, fault::kBaseMessage));
    readFields(exception, fields);
    if (hasRightMessage(exception)) return exception;
    exception.set(makeBare(type, fault::kMessage));
    return hasRightMessage(exception) ? exception.get() : nullptr;
  }

  gc::Object* makeBare(types::Type& type, fault::Head message) {
    types::Method& constructor =
        methodOf(thread_.types().core(CoreType::Exception), ".ctor", {CoreType::String, CoreType::Exception});
    const vm::Root exception(thread_, vm::allocateObject(thread_, type));
    vm::call(thread_, constructor, exception, text(message), inner());
    return exception;
  }

  bool hasRightMessage(gc::Object* exception) {
    gc::Object* shown = fault::tryGetText(thread_, exception, "get_Message");
    return shown != nullptr && vm::StringView(shown).text() == vm::StringView(text(fault::kMessage)).text();
  }

  gc::Object* makeStandIn() {
    types::Type& type = libraryType(library_, "RemoteException");
    types::Method& constructor = methodOf(type, ".ctor", {CoreType::String, CoreType::Exception, CoreType::String});
    const vm::Root exception(thread_, vm::allocateObject(thread_, type));
    vm::call(thread_, constructor, exception, text(fault::kMessage), inner(), text(fault::kTypeName));
    return exception;
  }

  void readFields(const vm::Root& exception, capnp::AnyPointer::Reader in) {
    std::unordered_map<std::string, capnp::AnyStruct::Reader> sent;
    for (const auto entry : in.getAs<capnp::AnyList>().as<capnp::List<capnp::AnyStruct>>()) {
      sent.emplace(pointerAt(entry, fault::kKey).getAs<capnp::Text>().cStr(), entry);
    }
    for (types::Field* field : fault::fieldsOf(vm::typeOf(exception))) {
      const auto found = sent.find(fault::keyOf(*field));
      if (found != sent.end()) readField(exception, *field, found->second);
    }
  }

  void readField(const vm::Root& exception, types::Field& field, capnp::AnyStruct::Reader entry) {
    const capnp::AnyPointer::Reader value = pointerAt(entry, fault::kValue);
    if (value.isNull()) return;
    const fault::Form form = fault::formOf(field);
    if (form == fault::Form::Value) {
      const StructPlan plan = StructPlan::of({&field.type()});
      ValueSlots slot(thread_, plan);
      readStruct(thread_, plan, value, slot.addresses());
      vm::copyValue(thread_, field.type(), vm::addressOf(exception, field), *slot.addresses());
    } else {
      gc::Object* object =
          form == fault::Form::Boxed ? readBoxed(entry.getDataSection(), value) : readExceptions(field.type(), value);
      vm::setReference(thread_, exception, field, object);
    }
  }

  gc::Object* readBoxed(capnp::Data::Reader data, capnp::AnyPointer::Reader in) {
    using metadata::ElementType;
    const auto element = data.size() == 0 ? ElementType::End : static_cast<ElementType>(data[0]);
    if (element < ElementType::Boolean || element > ElementType::String) return nullptr;
    types::TypeSystem& types = thread_.types();
    types::Type& type = element == ElementType::String ? types.core(CoreType::String) : types.primitive(element);
    const StructPlan plan = StructPlan::of({&type});
    ValueSlots slot(thread_, plan);
    readStruct(thread_, plan, in, slot.addresses());
    return vm::box(thread_, type, *slot.addresses());
  }

  gc::Object* readExceptions(types::Type& arrayType, capnp::AnyPointer::Reader in) {
    const auto records = in.getAs<capnp::List<uint32_t>>();
    gc::Object* array = vm::allocateVector(thread_, arrayType, records.size());
    for (unsigned i = 0; i < records.size(); ++i) vm::ArrayView(array).set(thread_, i, built(records[i]));
    return array;
  }

  vm::Thread& thread_;
  types::Type& contract_;
  types::Module& library_;
  std::array<gc::Object*, fault::kMaxRecords> exceptions_{};
  vm::RootRange roots_{thread_, exceptions_.data(), exceptions_.size(), vm::RootKind::Reference};
  StructPlan headPlan_ = fault::headPlan(thread_.types());
  ValueSlots head_{thread_, headPlan_};  // of the record at hand
};

}  // namespace

gc::Object* rebuildException(vm::Thread& thread, const rpc::Failure& failure, std::string_view subject,
                             types::Type& contract, types::Module& library) {
  const auto detail = failure.details().find(fault::kDetailId);
  try {
    if (detail != failure.details().end()) return FaultReader(thread, contract, library).read(detail->second);
  } catch (const rpc::Failure&) {
    // Here and below, the description is malformed; the reason still says what was thrown.
  } catch (const kj::Exception&) {
  }
  return makeRemoteException(thread, library, failure, subject);
}

gc::Object* makeRemoteException(vm::Thread& thread, types::Module& library, const rpc::Failure& failure,
                                std::string_view subject) {
  const bool isLost = failure.kind() == rpc::FailureKind::Disconnected;
  types::Type& type = libraryType(library, isLost ? "RemoteConnectionException" : "RemoteException");
  const std::string text = subject.empty() ? failure.what() : fmt::format("{} failed: {}", subject, failure.what());
  const vm::Root message(thread, vm::makeString(thread, text));
  const vm::Root exception(thread, vm::allocateObject(thread, type));
  vm::call(thread, methodOf(type, ".ctor", {CoreType::String}), exception, message);
  return exception;
}

}  // namespace cilbridge::remoting
