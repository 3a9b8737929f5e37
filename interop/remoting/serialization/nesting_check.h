#pragma once

#include "interop/remoting/serialization/shape.h"
#include "runtime/vm/roots.h"

namespace cilbridge::remoting {

// The framework recurses with no check through inner exceptions, and through tuples, structs and records when it hashes
// or compares them. A cycle there would overflow the stack, and much sharing would take for ever. This refuses both in
// one graph, with DataError. It may collect.
class NestingCheck {
 public:
  explicit NestingCheck(vm::Thread& thread) : thread_(thread) {}

  void checkException(gc::Object* exception) { visitException(exception, 1); }
  void checkKeys(const Shape& collection, gc::Object* items, bool hasOwnComparer);

 private:
  // How the walk came to a part of a key.
  struct Way {
    uint32_t depth;
    bool isHashed;  // by generated code all the way, which goes on into a record
  };

  void visitException(gc::Object* exception, uint32_t depth);
  void visitKeyPart(const Shape& declared, const vm::Root& holder, size_t offset, Way way);
  void visitKeyMembers(const Shape& shape, const vm::Root& holder, size_t offset, Way way);
  void countKeyParts(uint64_t parts);

  vm::Thread& thread_;
  uint32_t exceptionVisits_ = 0;
  uint64_t keys_ = 0;
  uint64_t keyParts_ = 0;
};

}  // namespace cilbridge::remoting
