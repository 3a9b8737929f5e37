#pragma once

#include <optional>

#include "interop/remoting/encoding/decoder.h"
#include "interop/remoting/serialization/shape.h"
#include "interop/remoting/serialization/type_policy.h"

// Object graphs to and from Cap'n Proto. Neither direction recurses through references, and both may collect and run
// managed code. So `values[i]`, the address of the value with index i, is outside the heap, and the caller reports the
// references there. A value or input that will not do throws DataError.
namespace cilbridge::remoting {

// Who reads a message.
enum class Audience : uint8_t {
  Runtime,    // has the assemblies
  Described,  // has our description: gets a list wherever a collection or a view of one is declared, and no comparer
  Stock,      // has a schema: besides, gets the objects of a list in place, as the declared type, with null as blank
};

// The connection that a message crosses, and what becomes there of objects that go by reference. Storage has none.
class References {
 public:
  virtual ~References() = default;

  virtual ConstructionCount& constructions() = 0;
  virtual Audience audience() const = 0;
  virtual void noteWritten(const Shape& shape) = 0;  // each type that a Described audience may have to ask about

  // For an object whose variable does not say: the interface by which the peer knows it, if any.
  virtual types::Type* contractOf(vm::Thread& thread, gc::Object* object) = 0;
  virtual uint32_t send(vm::Thread& thread, gc::Object* object, types::Type& contract) = 0;  // its capability's index
  // Offers the first bytes of a large array, to be sent from where they are. Returns their segment, if they are taken.
  virtual std::optional<uint32_t> borrow(vm::Thread& thread, gc::Object* array, size_t bytes) = 0;
  virtual gc::Object* receive(vm::Thread& thread, uint32_t index, types::Type& contract) = 0;
};

encoding::Words writeGraph(vm::Thread& thread, const Row& row, void* const* values, size_t maxBytes,
                           References* references = nullptr, encoding::Words room = {});

void readGraph(vm::Thread& thread, const Row& row, void* const* values, const encoding::Decoder& decoder,
               encoding::Pointer root, TypePolicy& policy, References* references = nullptr);

}  // namespace cilbridge::remoting
