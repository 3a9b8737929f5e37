#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "interop/remoting/proxies/contract.h"
#include "runtime/types/field.h"
#include "runtime/vm/thread.h"

// What the two halves of faults.h agree on. The detail is a Cap'n Proto message whose root is a list of:
//
//   struct Record { head :Head; fields :List(Field); }                the first is the exception that was thrown
//   struct Field  { key :Text; value :AnyPointer; form :UInt8; }
//
// Exceptions refer to each other by their place in the list, and only forwards.
namespace cilbridge::remoting::fault {

inline constexpr uint64_t kDetailId = 0xC11B'41D6'E0E1'0001;
inline constexpr size_t kMaxRecords = 256;
inline constexpr uint32_t kNoRecord = 0;

// A Head is a struct of these fields, in this order.
enum Head : uint8_t { kAssembly, kTypeName, kMessage, kBaseMessage, kStackTrace, kHResult, kInner };
StructPlan headPlan(types::TypeSystem& types);

enum RecordPointer : uint8_t { kHead, kFields, kRecordPointers };
enum FieldPointer : uint8_t { kKey, kValue, kFieldPointers };

// How a field travels.
enum class Form : uint8_t {
  None,        // it does not
  Value,       // a struct of one transferable value
  Boxed,       // likewise, and `form` is the ElementType of the primitive or string in a field of type object
  Exceptions,  // an Exception[], as a List(UInt32) of records
};
Form formOf(types::Field& field);

// The instance fields that a type adds to System.Exception, as far as they travel.
std::vector<types::Field*> fieldsOf(types::Type& exceptionType);
std::string keyOf(types::Field& field);

types::Method& exceptionMethod(vm::Thread& thread, std::string_view name);
// Calls an override of one of Exception's string properties. Null if it throws.
gc::Object* tryGetText(vm::Thread& thread, gc::Object* exception, std::string_view getter);

}  // namespace cilbridge::remoting::fault
