#include "interop/remoting/serialization/stored.h"

#include "interop/remoting/serialization/graph.h"
#include "interop/remoting/serialization/library.h"
#include "interop/remoting/serialization/recycled.h"
#include "runtime/vm/calls.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/mirrors.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/roots.h"
#include "runtime/vm/runtime.h"

namespace cilbridge::remoting {
namespace {

constexpr size_t kMaxStoredBytes = size_t{1} << 30;

struct StreamWriter {
  explicit StreamWriter(vm::Runtime& /*runtime*/)
      : method(&libraryMethod(libraryType(*vm::Thread::current(), "Serializer"), "Write")) {}
  types::Method* method;
};

Row rootRow(types::Type& declared, types::Type& type) {
  Row row;
  row.add(std::string(type.name()), declared, 0);
  return row;
}

gc::Object* readRoot(vm::Thread& thread, encoding::Segment words, types::Type& type, TypePolicy& policy) {
  const auto decoder = encoding::Decoder::ofSegment(words);
  if (decoder.root().isNull()) encoding::failData("the data has no root");
  vm::Root root(thread);
  void* value = root.address();
  types::Type& declared = type.isValueType() ? thread.types().core(types::CoreType::ValueType) : type;
  readGraph(thread, rootRow(declared, type), &value, decoder, decoder.root(), policy);
  return root;
}

}  // namespace

void throwSerialization(vm::Thread& thread, std::string_view message) {
  vm::throwManaged(thread, "System.Runtime.Serialization", "SerializationException", message);
}

void serializeGraph(vm::Thread& thread, gc::Object* stream, gc::Object* graph) {
  const vm::Root destination(thread, stream);
  vm::Root root(thread, graph);
  types::Type& object = thread.types().core(types::CoreType::Object);
  void* value = root.address();
  Recycled<encoding::Word> words(thread);
  try {
    // As an object, so that the data names the type of its root.
    const Row row = rootRow(object, root != nullptr ? vm::typeOf(root) : object);
    encoding::Words room;
    words.swap(room);
    writeGraph(thread, row, &value, kMaxStoredBytes, nullptr, std::move(room)).swap(words);
  } catch (const encoding::DataError& error) {
    throwSerialization(thread, error.what());
  }
  types::Method& write = *thread.runtime().extension<StreamWriter>().method;
  vm::call(thread, write, destination, words.data(), words.size());
}

gc::Object* deserializeGraph(vm::Thread& thread, const uint64_t* words, int32_t count, gc::Object* type,
                             gc::Object* allowed) {
  const std::vector<types::Type*> registered = typesOfMirrors(thread, allowed);
  const std::array<types::Type*, 1> roots{&vm::typeOfMirror(thread, type)};
  const encoding::Segment segment(words, count);
  try {
    if (registered.empty()) {
      return readRoot(thread, segment, *roots[0], vm::extensionsOf(thread, *roots[0]).get<TypePolicy>(roots));
    }
    TypePolicy policy(roots, registered);
    return readRoot(thread, segment, *roots[0], policy);
  } catch (const encoding::DataError& error) {
    throwSerialization(thread, error.what());
  }
}

std::vector<types::Type*> typesOfMirrors(vm::Thread& thread, gc::Object* array) {
  std::vector<types::Type*> types;
  for (gc::Object* mirror : vm::ArrayView(array).elements<gc::Object*>())
    types.push_back(&vm::typeOfMirror(thread, mirror));
  return types;
}

}  // namespace cilbridge::remoting
