#include "jit/store/stored_symbols.h"

#include <cstring>

#include "jit/import/profile.h"
#include "runtime/vm/compiler_interface.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime.h"
#include "runtime/vm/thread.h"

namespace cilbridge::jit {

namespace {

using Role = Symbol::Role;

enum class CounterKind : uint8_t { Calls, Iterations, Block, Samples };

void writeCounter(ReferenceWriter& writer, uintptr_t address, const ImportRequest& request) {
  const auto write = [&](CounterKind kind, size_t which) {
    writer.writeNumber(uint8_t(kind));
    writer.writeNumber(which);
  };
  if (address == uintptr_t(&request.counters->calls)) return write(CounterKind::Calls, 0);
  if (address == uintptr_t(&request.counters->iterations)) return write(CounterKind::Iterations, 0);
  const Profile& profile = *request.recording;
  const size_t block = (address - uintptr_t(profile.blockCounts.data())) / sizeof(uint32_t);
  if (block < profile.blockCounts.size()) return write(CounterKind::Block, block);
  write(CounterKind::Samples, reinterpret_cast<const CallSamples*>(address)->ilOffset);
}

const void* readCounter(ByteReader& reader, const ImportRequest& request) {
  const auto kind = CounterKind(reader.readByte());
  Profile& profile = *request.recording;
  if (kind == CounterKind::Block) return &profile.blockCounts[reader.readBelow(profile.blockCounts.size())];
  const auto which = uint32_t(reader.readNumber());
  if (kind == CounterKind::Samples) return &profile.samplesAt(which);
  return kind == CounterKind::Calls ? &request.counters->calls : &request.counters->iterations;
}

const void* readString(vm::Thread& thread, ByteReader& reader) {
  const Blob bytes = reader.readRun();
  std::u16string text(bytes.size() / sizeof(char16_t), u'\0');
  std::memcpy(text.data(), bytes.data(), text.size() * sizeof(char16_t));
  return vm::internString(thread, text);
}

const void* addressForType(vm::Thread& thread, Role role, types::Type& type) {
  switch (role) {
    case Role::AllocatedType: vm::prepareForInstances(thread, type); return &type;
    case Role::TypeHandle: return reinterpret_cast<const void*>(type.handle());
    case Role::RuntimeType: return vm::runtimeTypeOf(thread, type);
    case Role::InitializedFlag: return &vm::initializedFlagOf(thread, type);
    case Role::OpenDelegateThunk: return vm::openDelegateThunkOf(thread, type);
    default: return &type.load();
  }
}

const void* addressForMethod(vm::Thread& thread, Role role, types::Method& method) {
  switch (role) {
    case Role::Entry: return vm::entryOf(thread, method);
    case Role::BoxedEntry: return vm::boxedEntryOf(thread, method);
    case Role::UnmanagedEntry: return thread.runtime().nativeCaller().unmanagedEntryOf(thread, method);
    default: return &method;
  }
}

const void* addressForField(vm::Thread& thread, Role role, types::Field& field) {
  if (role == Role::Field) return &field;
  if (role == Role::Static) return vm::staticAddressOf(thread, field);
  return reinterpret_cast<const void*>(sizeof(void*) * vm::threadStaticIndex(thread, field));
}

enum class Subject : uint8_t { Type, Method, Field, Other };

Subject subjectOf(Role role) {
  switch (role) {
    case Role::Type:
    case Role::AllocatedType:
    case Role::TypeHandle:
    case Role::RuntimeType:
    case Role::InitializedFlag:
    case Role::OpenDelegateThunk: return Subject::Type;
    case Role::Method:
    case Role::Entry:
    case Role::BoxedEntry:
    case Role::UnmanagedEntry: return Subject::Method;
    case Role::Field:
    case Role::Static:
    case Role::ThreadStaticOffset: return Subject::Field;
    default: return Subject::Other;
  }
}

BoundSymbol bindTo(Role role, const void* subject, const void* address) {
  return {{role, subject}, reinterpret_cast<intptr_t>(address)};
}

}  // namespace

void writeSymbol(ReferenceWriter& writer, const BoundSymbol& bound, const ImportRequest& request, const OwnImage& own) {
  const Symbol& symbol = bound.symbol;
  writer.writeNumber(uint8_t(symbol.role));
  switch (subjectOf(symbol.role)) {
    case Subject::Type: return writer.writeType(symbol.as<types::Type>());
    case Subject::Method: return writer.writeMethod(symbol.as<types::Method>());
    case Subject::Field: return writer.writeField(symbol.as<types::Field>());
    case Subject::Other: break;
  }
  if (symbol.role == Role::Counter) {
    writeCounter(writer, bound.address, request);
  } else if (symbol.role == Role::String) {
    writer.writeRun(blobOf<char16_t>(vm::StringView(&symbol.as<gc::Object>()).text()));
  } else if (symbol.role == Role::NativeFunction && own.contains(bound.address)) {
    writer.writeNumber(bound.address - own.base);
  } else {
    writer.giveUp();
  }
}

BoundSymbol readSymbol(vm::Thread& thread, ReferenceReader& reader, const ImportRequest& request, const OwnImage& own) {
  const auto role = Role(reader.readByte());
  switch (subjectOf(role)) {
    case Subject::Type: {
      types::Type& type = reader.readType();
      return bindTo(role, &type, addressForType(thread, role, type));
    }
    case Subject::Method: {
      types::Method& method = reader.readMethod();
      return bindTo(role, &method, addressForMethod(thread, role, method));
    }
    case Subject::Field: {
      types::Field& field = reader.readField();
      return bindTo(role, &field, addressForField(thread, role, field));
    }
    case Subject::Other: break;
  }
  if (role == Role::Counter) return bindTo(role, &request.method, readCounter(reader, request));
  if (role != Role::String && role != Role::NativeFunction) reader.reject("a symbol has no such role");
  const void* address = role == Role::String ? readString(thread, reader)
                                             : reinterpret_cast<const void*>(own.base + reader.readBelow(own.size));
  return bindTo(role, address, address);
}

}  // namespace cilbridge::jit
