#include "interop/checker/platforms.h"

#include "metadata/custom_attribute.h"
#include "metadata/il.h"
#include "metadata/method_body.h"
#include "metadata/text.h"

namespace cilbridge::checker {
namespace {

using metadata::Table;
using metadata::Token;

// Whether the item itself is marked as unsupported on Linux, or as supported on other systems alone.
bool isMarkedAgainstLinux(const metadata::Image& image, Token item) {
  bool listsOthers = false;
  bool listsLinux = false;
  for (const Token attribute : image.customAttributesOf(item)) {
    const metadata::TypeName name = metadata::attributeTypeName(image, attribute);
    const bool isSupported = name.name == "SupportedOSPlatformAttribute";
    if (name.typeNamespace != "System.Runtime.Versioning") continue;
    if (!isSupported && name.name != "UnsupportedOSPlatformAttribute") continue;

    const metadata::AttributeArguments arguments = metadata::readAttributeArguments(image, attribute);
    if (arguments.fixed.empty()) continue;
    const std::string system = toLowerAscii(arguments.fixed.front().text);
    if (isSupported) {
      (system.starts_with("linux") ? listsLinux : listsOthers) = true;
    } else if (system == "linux") {
      return true;
    }
  }
  return listsOthers && !listsLinux;
}

}  // namespace

PlatformMarks::PlatformMarks(const metadata::Image& image) : image_(image) {
  using Code = metadata::MethodImplAttributes;
  for (const Token method : image.rows(Table::MethodDef)) {
    const metadata::MethodDefRow row = image.methodDef(method);
    const bool hasIl = row.rva != 0 && (row.implFlags & Code::kCodeTypeMask) == Code::kIl;
    if (hasIl && isMarkedAgainstLinux(image, method)) addLocalFunctionsOf(method);
  }
}

// [LibraryImport] puts the import in a local function, which gets none of its method's attributes.
void PlatformMarks::addLocalFunctionsOf(Token method) {
  const metadata::MethodBody body = image_.methodBody(method);
  for (uint32_t offset = 0; offset < body.code.size();) {
    const metadata::Instruction instruction = metadata::decodeInstruction(body.code, offset);
    offset = instruction.next;
    if (instruction.opcode != metadata::Opcode::Call || instruction.token.table() != Table::MethodDef) continue;
    if (image_.methodDef(instruction.token).name.starts_with('<'))
      excludedLocalFunctions_.insert(instruction.token.value);
  }
}

// The import's type has been loaded, so its nesting has an end.
bool PlatformMarks::excludesLinux(Token import) const {
  if (excludedLocalFunctions_.contains(import.value) || isMarkedAgainstLinux(image_, import)) return true;
  for (Token type = image_.ownerOf(import); !type.isNil(); type = image_.enclosingTypeOf(type)) {
    if (isMarkedAgainstLinux(image_, type)) return true;
  }
  return isMarkedAgainstLinux(image_, {Table::Assembly, 1});
}

}  // namespace cilbridge::checker
