#pragma once

#include <initializer_list>

#include "interop/ffi/marshallers/marshaller.h"
#include "metadata/marshal_descriptor.h"

namespace cilbridge::ffi {

using metadata::NativeType;

enum class Position : uint8_t { Value, ByRef, Result, Field, Element };

// A place where a type is marshalled, and what the declaration says about it.
struct Site {
  vm::Thread& thread;
  Type& type;             // for a byref parameter, what it points to
  types::Module& module;  // of the declaration
  Position position;
  metadata::MarshalDescriptor descriptor;
  bool isUnicode;      // the CharSet in force
  uint32_t depth = 0;  // of structs within structs

  [[nodiscard]] bool isParameter() const { return position == Position::Value || position == Position::ByRef; }
  [[nodiscard]] bool isEmbedded() const { return position == Position::Field || position == Position::Element; }
  // Refuses any [MarshalAs] but these.
  void allow(std::initializer_list<NativeType> nativeTypes) const;
  [[noreturn]] void refuse(std::string_view reason) const;
};

// The [MarshalAs] of a field or parameter; Unspecified if it has none.
metadata::MarshalDescriptor descriptorOf(types::Module& module, metadata::Token fieldOrParam);

// Throws MarshalDirective with the reason.
MarshallerPtr chooseMarshaller(const Site& site);

// The kinds that it chooses from.
MarshallerPtr blittableMarshaller(Type& type);
MarshallerPtr pinningMarshaller(Type& byRefType);  // a byref to a blittable value, passed as a pointer
MarshallerPtr primitiveMarshaller(const Site& site);
MarshallerPtr dateMarshaller(const Site& site);
MarshallerPtr currencyMarshaller(const Site& site);
MarshallerPtr addressMarshaller(const Site& site);  // LPStruct on a Guid or decimal
MarshallerPtr stringMarshaller(const Site& site);
MarshallerPtr stringBuilderMarshaller(const Site& site);
MarshallerPtr arrayMarshaller(const Site& site);
MarshallerPtr inlineArrayMarshaller(MarshallerPtr element, uint32_t count);
MarshallerPtr structMarshaller(const Site& site);
MarshallerPtr layoutClassMarshaller(const Site& site);
MarshallerPtr handleMarshaller(const Site& site);  // null unless it is a SafeHandle, CriticalHandle or HandleRef
MarshallerPtr delegateMarshaller(const Site& site);
MarshallerPtr anyMarshaller(const Site& site);
MarshallerPtr customMarshaller(const Site& site);

}  // namespace cilbridge::ffi
