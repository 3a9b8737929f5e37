#include <capnp/message.h>
#include <capnp/serialize.h>

#include <algorithm>
#include <array>

#include "interop/remoting/proxies/fault_format.h"
#include "interop/remoting/proxies/faults.h"
#include "interop/remoting/proxies/values.h"
#include "metadata/assembly_name.h"
#include "runtime/types/assignability.h"
#include "runtime/types/type_system.h"
#include "runtime/vm/calls.h"
#include "runtime/vm/objects.h"

namespace cilbridge::remoting {
namespace {

class FaultWriter {
 public:
  FaultWriter(vm::Thread& thread, gc::Object* exception) : thread_(thread) { exceptions_[count_++] = exception; }

  rpc::Failure write() {
    // The records are counted only as they are written, so they start outside the list.
    capnp::MallocMessageBuilder message;
    std::vector<capnp::Orphan<capnp::AnyPointer>> records;
    auto root = message.getRoot<capnp::AnyPointer>();
    for (current_ = 0; current_ < count_; ++current_) {
      writeRecord(root.initAsAnyStruct(0, fault::kRecordPointers));
      records.push_back(root.disown());
    }
    auto list = root.initAsAnyList(capnp::ElementSize::POINTER, count_).as<capnp::List<capnp::AnyPointer>>();
    for (uint32_t i = 0; i < count_; ++i) list[i].adopt(std::move(records[i]));

    const auto words = capnp::messageToFlatArray(message);
    const auto bytes = words.asBytes();
    return {rpc::FailureKind::Failed, reason_, {{fault::kDetailId, {bytes.begin(), bytes.end()}}}};
  }

 private:
  gc::Object* exception() const { return exceptions_[current_]; }

  // Gives an exception a record after the current one.
  uint32_t refer(gc::Object* other) {
    if (other == nullptr) return fault::kNoRecord;
    for (uint32_t i = current_ + 1; i < count_; ++i) {
      if (exceptions_[i] == other) return i;
    }
    if (count_ == exceptions_.size()) return fault::kNoRecord;
    exceptions_[count_] = other;
    return count_++;
  }

  template <class Result>
  Result getFromBase(std::string_view getter) {
    types::Method& method = fault::exceptionMethod(thread_, getter);
    return vm::call<Result>(thread_, method, exception());
  }

  void writeRecord(capnp::AnyStruct::Builder record) {
    writeHead(record.getPointerSection()[fault::kHead]);
    const std::vector<types::Field*> fields = fault::fieldsOf(vm::typeOf(exception()));
    auto list =
        record.getPointerSection()[fault::kFields].initAsListOfAnyStruct(1, fault::kFieldPointers, fields.size());
    for (unsigned i = 0; i < fields.size(); ++i) writeField(*fields[i], list[i]);
  }

  void writeHead(capnp::AnyPointer::Builder out) {
    types::Type& type = vm::typeOf(exception());
    vm::Root assembly(thread_, vm::makeString(thread_, type.module()->assembly().name().name));
    vm::Root typeName(thread_, vm::makeString(thread_, type.displayName()));
    // The override first: some fill in the base's message on demand.
    vm::Root message(thread_, fault::tryGetText(thread_, exception(), "get_Message"));
    vm::Root baseMessage(thread_, getFromBase<gc::Object*>("get_Message"));
    vm::Root trace(thread_, fault::tryGetText(thread_, exception(), "get_StackTrace"));
    auto hResult = getFromBase<int32_t>("get_HResult");
    uint32_t inner = refer(getFromBase<gc::Object*>("get_InnerException"));
    if (message == nullptr) message.set(baseMessage);

    const std::vector<void*> values{assembly.address(),
                                    typeName.address(),
                                    message.address(),
                                    baseMessage.address(),
                                    trace.address(),
                                    &hResult,
                                    &inner};
    writeStruct(fault::headPlan(thread_.types()), values.data(), out);
    if (current_ == 0) reason_ = type.displayName() + ": " + vm::StringView(message).utf8();
  }

  void writeField(types::Field& field, capnp::AnyStruct::Builder out) {
    out.getPointerSection()[fault::kKey].setAs<capnp::Text>(fault::keyOf(field));
    const capnp::AnyPointer::Builder value = out.getPointerSection()[fault::kValue];
    void* address = vm::addressOf(exception(), field);
    switch (fault::formOf(field)) {
      case fault::Form::Value: writeStruct(StructPlan::of({&field.type()}), &address, value); break;
      case fault::Form::Boxed:
        out.getDataSection()[0] = static_cast<uint8_t>(writeBoxed(vm::getReference(exception(), field), value));
        break;
      case fault::Form::Exceptions: writeExceptions(vm::getReference(exception(), field), value); break;
      case fault::Form::None: break;
    }
  }

  metadata::ElementType writeBoxed(gc::Object* object, capnp::AnyPointer::Builder out) {
    if (object == nullptr) return metadata::ElementType::End;
    types::Type& type = vm::typeOf(object);
    const bool isString = &type == &thread_.types().core(types::CoreType::String);
    if (!isString && !type.isPrimitive()) return metadata::ElementType::End;
    void* address = isString ? static_cast<void*>(&object) : vm::dataOf(object);
    writeStruct(StructPlan::of({&type}), &address, out);
    return isString ? metadata::ElementType::String : type.elementType();
  }

  void writeExceptions(gc::Object* array, capnp::AnyPointer::Builder out) {
    if (array == nullptr) return;
    std::vector<uint32_t> records;
    for (gc::Object* element : vm::ArrayView(array).elements<gc::Object*>()) {
      if (const uint32_t record = refer(element); record != fault::kNoRecord) records.push_back(record);
    }
    auto list = out.initAs<capnp::List<uint32_t>>(records.size());
    for (unsigned i = 0; i < records.size(); ++i) list.set(i, records[i]);
  }

  vm::Thread& thread_;
  std::array<gc::Object*, fault::kMaxRecords> exceptions_{};
  vm::RootRange roots_{thread_, exceptions_.data(), exceptions_.size(), vm::RootKind::Reference};
  uint32_t count_ = 0;
  uint32_t current_ = 0;
  std::string reason_;
};

}  // namespace

rpc::Failure describeException(vm::Thread& thread, gc::Object* exception) {
  const vm::Root thrown(thread, exception);
  // IL can throw any object.
  types::Type& type = vm::typeOf(exception);
  if (!types::derivesFrom(type, thread.types().core(types::CoreType::Exception))) {
    return {rpc::FailureKind::Failed, "the method threw a " + type.displayName()};
  }
  return FaultWriter(thread, thrown).write();
}

}  // namespace cilbridge::remoting
