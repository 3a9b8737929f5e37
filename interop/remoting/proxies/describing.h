#pragma once

#include "interop/remoting/description/description.h"
#include "interop/remoting/proxies/contract.h"

namespace cilbridge::remoting {

// An object that has all of the contracts, and every type that its methods, or the other shapes, can reach.
Description describeService(vm::Thread& thread, const std::string& name, types::TypeList contracts,
                            const std::vector<const Shape*>& others = {});

// A stock client sends no type table. So a method's id in a schema also covers the layout of the types that it copies,
// and a stale schema fails cleanly.
uint64_t schemaIdOf(vm::Thread& thread, const MethodPlan& plan);
const MethodPlan* findBySchemaId(vm::Thread& thread, const Contract& contract, uint64_t interfaceId);  // or null

}  // namespace cilbridge::remoting
