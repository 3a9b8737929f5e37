#include "interop/remoting/serialization/stored.h"

#include <cstring>

#include "interop/remoting/serialization/graph.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/mirrors.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/roots.h"
#include "runtime/vm/runtime.h"

namespace cilbridge::remoting {
namespace {

constexpr size_t kMaxStoredBytes = size_t{1} << 30;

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

gc::Object* serializeGraph(vm::Thread& thread, gc::Object* graph) {
  vm::Root root(thread, graph);
  types::Type& object = thread.types().core(types::CoreType::Object);
  void* value = root.address();
  try {
    // As an object, so that the data names the type of its root.
    const Row row = rootRow(object, root != nullptr ? vm::typeOf(root) : object);
    const encoding::Words words = writeGraph(thread, row, &value, kMaxStoredBytes);
    const size_t size = words.size() * sizeof(encoding::Word);
    types::Type& byteArray = thread.types().core(types::CoreType::Byte).vectorType();
    gc::Object* bytes = vm::allocateVector(thread, byteArray, static_cast<int64_t>(size));
    std::memcpy(vm::ArrayView(bytes).data(), words.data(), size);
    return bytes;
  } catch (const encoding::DataError& error) {
    throwSerialization(thread, error.what());
  }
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
