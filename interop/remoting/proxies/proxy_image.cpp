#include "interop/remoting/proxies/proxy_image.h"

#include "interop/remoting/proxies/type_references.h"
#include "metadata/attributes.h"
#include "metadata/signature.h"
#include "runtime/types/type_system.h"

namespace cilbridge::remoting {
namespace {

using metadata::Table;
using metadata::Token;

class ProxyImage : ImageWriter {
 public:
  using ImageWriter::finish;

  ProxyImage(std::string_view assemblyName, types::Type& baseType, types::TypeList interfaces)
      : ImageWriter(assemblyName) {
    using metadata::TypeAttributes;
    const Column firstRow = u16(1);
    addRow(Table::TypeDef, {u32(0), string("<Module>"), string({}), u16(0), firstRow, firstRow});
    const Token base = references_.tokenOf(baseType);
    class_ = addRow(Table::TypeDef, {u32(TypeAttributes::kPublic | TypeAttributes::kSealed), string(kProxyClassName),
                                     string(kProxyNamespace), TypeReferences::typeDefOrRef(base), firstRow, firstRow});

    for (types::Type* interface : interfaces) {
      addRow(Table::InterfaceImpl, {u16(class_.row()), TypeReferences::typeDefOrRef(references_.tokenOf(*interface))});
    }
  }

  void implement(types::Method& declared) {
    const std::initializer_list<Table> methodDefOrRef{Table::MethodDef, Table::MemberRef};
    const Token body = addMethod(declared);
    addRow(Table::MethodImpl,
           {u16(class_.row()), coded(body, methodDefOrRef), coded(addMemberRef(declared), methodDefOrRef)});
    for (types::Type* parameter : declared.methodArguments()) {
      // No constraints: an implementation may accept more than its declaration does.
      const uint32_t flags = parameter->parameterAttributes() & metadata::GenericParamAttributes::kAllowByRefLike;
      addRow(Table::GenericParam, {u16(parameter->parameterIndex()), u16(flags),
                                   coded(body, {Table::TypeDef, Table::MethodDef}), string(parameter->name())});
    }
  }

 private:
  // Named as C# names an explicit implementation.
  Token addMethod(types::Method& declared) {
    using Flags = metadata::MethodAttributes;
    constexpr uint32_t kFlags = Flags::kPrivate | Flags::kFinal | Flags::kVirtual | Flags::kHideBySig | Flags::kNewSlot;
    const std::string name = declared.owner().displayName() + "." + std::string(declared.name());
    const Bytes signature = references_.signatureOf(declared, declared.owner().typeArguments());
    return addRow(Table::MethodDef, {u32(0), u16(metadata::MethodImplAttributes::kInternalCall), u16(kFlags),
                                     string(name), blob(signature), u16(1)});
  }

  Token addMemberRef(types::Method& declared) {
    const Column parent = coded(references_.tokenOf(declared.owner()),
                                {Table::TypeDef, Table::TypeRef, Table::ModuleRef, Table::MethodDef, Table::TypeSpec});
    return addRow(Table::MemberRef, {parent, string(declared.name()), blob(references_.signatureOf(declared, {}))});
  }

  TypeReferences references_{*this};
  Token class_;
};

}  // namespace

Bytes writeProxyImage(std::string_view assemblyName, types::Type& base, types::TypeList interfaces,
                      std::span<types::Method* const> methods) {
  ProxyImage image(assemblyName, base, interfaces);
  for (types::Method* method : methods) image.implement(*method);
  return image.finish();
}

}  // namespace cilbridge::remoting
