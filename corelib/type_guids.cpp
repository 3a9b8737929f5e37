// Type.GUID. With no GuidAttribute, it is a hash of the names of the type and its assembly.

#include <boost/uuid/name_generator_md5.hpp>

#include "corelib/reflection/support.h"
#include "corelib/reflection/type_names.h"
#include "corelib/subjects.h"
#include "metadata/custom_attribute.h"
#include "metadata/text.h"

namespace cilbridge::corelib {
namespace {

// {69F9CBC9-DA05-11D1-9408-0000F8083460}, under which .NET hashes names into GUIDs (RFC 4122, version 3).
constexpr boost::uuids::uuid kTypeGuidNamespace = {
    {0x69, 0xF9, 0xCB, 0xC9, 0xDA, 0x05, 0x11, 0xD1, 0x94, 0x08, 0x00, 0x00, 0xF8, 0x08, 0x34, 0x60}};

void appendUtf16(std::string& bytes, std::u16string_view text) {
  bytes.append(reinterpret_cast<const char*>(text.data()), text.size() * sizeof(char16_t));
}

// The assembly, as COM names its type library.
void appendTypeLibrary(std::string& bytes, const metadata::Image& manifest) {
  const metadata::AssemblyRow row = manifest.assembly();
  std::u16string name = toUtf16(row.name);
  for (char16_t& letter : name) {
    if (letter == u'.' || letter == u' ') letter = u'_';
    if (letter >= u'A' && letter <= u'Z') letter += u'a' - u'A';
  }
  appendUtf16(bytes, name);
  bytes += "TypeLib";
  std::u16string version = {row.version.major, row.version.major, row.version.build, row.version.revision};
  if (row.version.minor != 0) version += static_cast<char16_t>(row.version.minor);
  appendUtf16(bytes, version);
  bytes.append(row.publicKey.begin(), row.publicKey.end());
}

std::string guidFromNameOf(types::Type& type) {
  std::string bytes;
  constexpr uint32_t kAsFullName = NameFormat::kNamespace | NameFormat::kQualifiedArguments;
  appendUtf16(bytes, toUtf16(formatTypeName(type.definition(), kAsFullName)));
  appendTypeLibrary(bytes, type.module()->assembly().manifestModule().image());
  bytes.resize(bytes.size() + bytes.size() % sizeof(char16_t));
  std::string digits;
  for (const uint8_t byte : boost::uuids::name_generator_md5(kTypeGuidNamespace)(bytes.data(), bytes.size())) {
    digits += fmt::format("{:02x}", byte);
  }
  return digits;
}

void getGuid(Thread& thread, types::Type* type, metadata::Guid* result) {
  const metadata::Image& image = type->module()->image();
  const metadata::Token attribute =
      findAttribute(image, type->definition().token(), "System.Runtime.InteropServices", "GuidAttribute");
  const std::string text = attribute.isNil() ? guidFromNameOf(*type)
                                             : std::string(readAttributeArguments(image, attribute).fixed.at(0).text);
  types::Type& string = thread.types().core(types::CoreType::String);
  types::Method& parse = vm::methodNamed(thread.types().coreType("System", "Guid"), ".ctor", {&string});
  vm::call(thread, parse, result, vm::makeString(thread, text));
}

}  // namespace

void addTypeGuids(EntryPoints& entries) { entries.qcall("ReflectionInvocation_GetGuid", vm::guarded<&getGuid>); }

}  // namespace cilbridge::corelib
