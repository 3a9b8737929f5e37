#include "corelib/emit/builders.h"

#include "metadata/attributes.h"

namespace cilbridge::corelib {

using metadata::Table;
using metadata::Token;

void changeFlags(metadata::GrowingTables& tables, Token row, uint32_t cleared, uint32_t added) {
  tables.changeBits(row, row.table() == Table::MethodDef ? Columns::kMethodFlags : Columns::kFlags, cleared, added);
}

void definePInvoke(metadata::GrowingTables& tables, Token method, std::string_view library, std::string_view entryPoint,
                   uint32_t flags) {
  tables.put(Table::ImplMap, {flags, method, entryPoint, tables.intern(Table::ModuleRef, {library})});
  changeFlags(tables, method, 0, metadata::MethodAttributes::kPInvokeImpl);
}

metadata::TypeName splitTypeName(std::string_view fullName) {
  const size_t dot = fullName.rfind('.');
  if (dot == std::string_view::npos || dot == 0) return {"", fullName};
  return {fullName.substr(0, dot), fullName.substr(dot + 1)};
}

}  // namespace cilbridge::corelib
