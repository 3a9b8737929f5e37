#include "corelib/reflection/assembly_names.h"

#include <algorithm>
#include <array>

#include "corelib/reflection/support.h"
#include "metadata/attributes.h"
#include "metadata/text.h"

namespace cilbridge::corelib {
namespace {

constexpr uint16_t kNoPart = metadata::Version::kUnspecified;
constexpr metadata::Version kNoVersion = {kNoPart, kNoPart, kNoPart, kNoPart};

}  // namespace

metadata::AssemblyName AssemblyNameParts::toName() const {
  if (name == nullptr || *name == 0) fail(ErrorKind::Argument, "An assembly's name cannot be empty.");
  metadata::AssemblyName result;
  result.name = toUtf8(name);
  if (version.major != metadata::Version::kUnspecified) result.version = version;
  if (culture != nullptr) result.culture = toUtf8(culture);
  result.flags = flags & ~metadata::AssemblyFlags::kPublicKey;

  const metadata::Blob bytes = keyOrTokenBytes();
  if (bytes.empty()) return result;
  if ((flags & metadata::AssemblyFlags::kPublicKey) != 0) {
    result.publicKeyToken = metadata::publicKeyTokenOf(bytes);
  } else if (bytes.size() == sizeof(metadata::PublicKeyToken)) {
    std::copy(bytes.begin(), bytes.end(), result.publicKeyToken.emplace().begin());
  } else {
    fail(ErrorKind::FileLoad, "The public key token of '{}' is not eight bytes long.", result.name);
  }
  return result;
}

std::string fullNameOf(metadata::AssemblyName name) {
  name.version = name.version.value_or(kNoVersion);
  return name.displayName();
}

gc::Object* makeAssemblyNameObject(Thread& thread, const metadata::AssemblyName& name) {
  const std::u16string simpleName = toUtf16(name.name);
  const std::u16string culture = toUtf16(name.culture);
  const metadata::PublicKeyToken token = name.publicKeyToken.value_or(metadata::PublicKeyToken());
  const AssemblyNameParts parts{simpleName.c_str(),
                                name.version.value_or(kNoVersion),
                                culture.c_str(),
                                token.data(),
                                name.publicKeyToken ? static_cast<int32_t>(token.size()) : 0,
                                name.flags};

  types::Type& type = thread.types().coreType("System.Reflection", "AssemblyName");
  types::Type& native = thread.types().coreType("System.Reflection", "NativeAssemblyNameParts").pointerType();
  const vm::Root object(thread, vm::allocateObject(thread, type));
  vm::call(thread, vm::methodNamed(type, ".ctor", {&native}), object, &parts);
  return object;
}

}  // namespace cilbridge::corelib
