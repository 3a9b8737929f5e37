#pragma once

#include "interop/remoting/serialization/shape.h"
#include "runtime/vm/roots.h"

namespace cilbridge::remoting {

// The framework recurses with no check through inner exceptions, and through tuples and structs when it hashes or
// compares them. A cycle there would overflow the stack, and much sharing would take for ever. This refuses both in one
// graph, with DataError. It may collect.
class NestingCheck {
 public:
  explicit NestingCheck(vm::Thread& thread) : thread_(thread) {}

  void checkException(gc::Object* exception) { visitException(exception, 1); }
  void checkKeys(const Shape& collection, gc::Object* items);

 private:
  void visitException(gc::Object* exception, uint32_t depth);
  void visitKeyPart(const Shape& declared, const vm::Root& holder, size_t offset);
  void visitKeyMembers(const Shape& shape, const vm::Root& holder, size_t offset);

  vm::Thread& thread_;
  uint32_t exceptionVisits_ = 0;
  uint32_t keyParts_ = 0;  // of the key at hand
};

}  // namespace cilbridge::remoting
