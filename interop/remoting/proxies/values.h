#pragma once

#include <capnp/any.h>

#include <cstdint>
#include <vector>

#include "interop/remoting/proxies/contract.h"
#include "runtime/vm/roots.h"

// Managed values to and from Cap'n Proto structs. `values[i]` is the address of the value of field i.
namespace cilbridge::remoting {

// Never collects, so the values may be in the heap. Throws rpc::Failure past the size of a message.
void writeStruct(const StructPlan& plan, void* const* values, capnp::AnyPointer::Builder out);

// May collect: the values are outside the heap, and those that are references are roots. Throws rpc::Failure or
// kj::Exception at bad input. Fields that the struct is too short for read as zero, as Cap'n Proto has it.
void readStruct(vm::Thread& thread, const StructPlan& plan, capnp::AnyPointer::Reader in, void* const* values);

// Rooted, zeroed room for the values of a plan.
class ValueSlots {
 public:
  ValueSlots(vm::Thread& thread, const StructPlan& plan);

  void** addresses() { return addresses_.data(); }

 private:
  std::vector<uint64_t> words_;  // the references first
  std::vector<void*> addresses_;
  vm::RootRange roots_;
};

}  // namespace cilbridge::remoting
