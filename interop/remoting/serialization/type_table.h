#pragma once

#include <memory>
#include <vector>

#include "interop/remoting/encoding/decoder.h"
#include "interop/remoting/serialization/shape.h"
#include "interop/remoting/serialization/type_policy.h"

namespace cilbridge::remoting {

// One of our types, with the members that the writer's version has too, in the writer's slots.
struct Binding {
  const Shape* shape = nullptr;
  const std::vector<Member>* members = nullptr;
};

// The writer's descriptions of its types. An entry counts only once a value needs it, so a field that we lack may have
// a type that we lack. With no table, as from a stock client, every value has its declared type and our layout.
class TypeTable {
 public:
  TypeTable(vm::Thread& thread, const encoding::Decoder& decoder, encoding::Pointer table, TypePolicy& policy,
            ConstructionCount& constructions);

  static void checkCount(size_t entries);  // throws DataError if a table may not have so many

  Binding forRecord(uint32_t typeNumber, const Shape& declared);
  Binding forStruct(const Shape& shape);

 private:
  Binding bind(const Shape& shape, std::string_view description);

  vm::Thread& thread_;
  TypePolicy& policy_;
  ConstructionCount& constructions_;
  std::vector<std::string_view> descriptions_;
  std::vector<Binding> records_;
  std::vector<Binding> structs_;
  std::vector<std::unique_ptr<std::vector<Member>>> matched_;
};

}  // namespace cilbridge::remoting
