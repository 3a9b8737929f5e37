#pragma once

// What the entry points of this folder share.

#include <string>
#include <string_view>

#include "corelib/entry_points.h"
#include "corelib/qcall.h"
#include "metadata/growing_tables.h"
#include "metadata/image.h"

namespace cilbridge::corelib {

void addDefinitions(EntryPoints& table);
void addReferences(EntryPoints& table);

inline metadata::GrowingTables& tablesOf(QCallModule handle) { return *handle.module->image().growth(); }

inline metadata::Blob blobOf(const uint8_t* bytes, int32_t length) { return {bytes, static_cast<size_t>(length)}; }

// CoreLib gives <Module> a nil token.
inline metadata::Token typeOrGlobal(metadata::Token type) {
  return type.isNil() ? metadata::Token(metadata::Table::TypeDef, 1) : type;
}

// The cells that change after their row is added.
struct Columns {
  static constexpr size_t kFlags = 0;  // of a TypeDef, Field, Param, Event or Property
  static constexpr size_t kExtends = 3;
  static constexpr size_t kMethodRva = 0;
  static constexpr size_t kMethodImplFlags = 1;
  static constexpr size_t kMethodFlags = 2;
  static constexpr size_t kParamName = 2;
};

// Of a TypeDef, MethodDef, Field, Param, Event or Property.
void changeFlags(metadata::GrowingTables& tables, metadata::Token row, uint32_t cleared, uint32_t added);

void definePInvoke(metadata::GrowingTables& tables, metadata::Token method, std::string_view library,
                   std::string_view entryPoint, uint32_t flags);

// The result points into the argument.
metadata::TypeName splitTypeName(std::string_view fullName);

}  // namespace cilbridge::corelib
