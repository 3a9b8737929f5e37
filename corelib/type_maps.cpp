// TypeMapping, which gathers its maps from the attributes of the entry assembly and of those that it points to.

#include <algorithm>
#include <vector>

#include "corelib/reflection/support.h"
#include "corelib/subjects.h"
#include "metadata/assembly_name.h"
#include "metadata/custom_attribute.h"
#include "runtime/vm/il_builder.h"

namespace cilbridge::corelib {
namespace {

// CoreLib's CallbackContext, a local of the caller, starts with this.
struct TypeMapContext {
  gc::Object* currentAssembly;
};

// CoreLib keeps these pointers, which are into the image.
struct TypeMapEntry {
  const char* key;
  const char* value;
  int32_t keyLength;
  int32_t valueLength;
};

using TypeMapCallback = Bool (*)(TypeMapContext*, TypeMapEntry*);

// The arguments of each [assembly: Name<group>(...)].
std::vector<metadata::AttributeArguments> groupAttributesOf(types::Assembly& assembly, std::string_view name,
                                                            types::Type& group) {
  std::vector<metadata::AttributeArguments> found;
  types::Module& module = assembly.manifestModule();
  const metadata::Image& image = module.image();
  for (const metadata::Token attribute : image.customAttributesOf(metadata::Token(metadata::Table::Assembly, 1))) {
    const metadata::TypeName type = attributeTypeName(image, attribute);
    if (type.name != name || type.typeNamespace != "System.Runtime.InteropServices") continue;
    const types::TypeList groups = module.resolveType(attributeType(image, attribute)).typeArguments();
    if (groups.size() == 1 && groups[0] == &group) found.push_back(readAttributeArguments(image, attribute));
  }
  return found;
}

bool reportTypeMapEntry(Thread& thread, const metadata::AttributeArguments& arguments, TypeMapCallback report,
                        TypeMapContext* context) {
  const auto& fixed = arguments.fixed;
  if (fixed.size() < 2 || fixed[0].isNull || fixed[1].isNull) fail(ErrorKind::BadImage, "a type map's entry is null");
  TypeMapEntry entry = {fixed[0].text.data(), fixed[1].text.data(), static_cast<int32_t>(fixed[0].text.size()),
                        static_cast<int32_t>(fixed[1].text.size())};
  const vm::NativeScope native(thread);
  return isTrue(report(context, &entry));
}

// One of the callbacks is null.
void gatherTypeMap(Thread& thread, QCallAssembly root, QCallTypeHandle group, TypeMapCallback onExternalType,
                   TypeMapCallback onProxyType, TypeMapContext* context) {
  const TypeMapCallback report = onExternalType != nullptr ? onExternalType : onProxyType;
  const std::string_view kind = onExternalType != nullptr ? "TypeMapAttribute`1" : "TypeMapAssociationAttribute`1";
  std::vector<types::Assembly*> assemblies = {root.assembly};
  for (size_t next = 0; next < assemblies.size(); ++next) {
    types::Assembly& assembly = *assemblies[next];
    for (const auto& target : groupAttributesOf(assembly, "TypeMapAssemblyTargetAttribute`1", group.type())) {
      const auto name = metadata::AssemblyName::parse(target.fixed.at(0).text);
      types::Assembly* other = &assembly.loadContext().bind(name, &assembly);
      if (std::ranges::find(assemblies, other) == assemblies.end()) assemblies.push_back(other);
    }
    context->currentAssembly = vm::runtimeAssemblyOf(thread, assembly);
    for (const auto& arguments : groupAttributesOf(assembly, kind, group.type())) {
      if (!reportTypeMapEntry(thread, arguments, report, context)) return;
    }
  }
}

// A type must hash as its parsed name does, so it is hashed through that name.
std::unique_ptr<vm::IlSource> hashOfTypeName(Thread& thread, types::Method& method) {
  using metadata::Opcode;
  types::TypeSystem& system = thread.types();
  types::Method& parse = vm::methodNamed(system.coreType("System.Reflection.Metadata", "TypeNameParser"), "Parse", 3);
  types::Method& hash = vm::methodNamed(method.owner(), "TypeHashCode", {parse.signature().returnType});
  vm::IlBuilder il(thread);
  il.loadArgument(0).emit(Opcode::Callvirt, vm::methodNamed(system.core(types::CoreType::Object), "ToString", 0));
  il.emit(Opcode::Call, vm::methodNamed(system.core(types::CoreType::String), "op_Implicit", 1));
  il.loadInt32(1).loadLocal(il.addLocal(*parse.signature().parameters.back())).emit(Opcode::Call, parse);
  return il.emit(Opcode::Call, hash).emit(Opcode::Ret).finish();
}

}  // namespace

void addTypeMaps(EntryPoints& entries) {
  entries.qcall("TypeMapLazyDictionary_ProcessAttributes", vm::guarded<&gatherTypeMap>);
  entries.replace("Internal.VersionResilientHashCode::TypeHashCode", hashOfTypeName, "RuntimeType");
}

}  // namespace cilbridge::corelib
