#pragma once

#include <cstdint>
#include <string>

#include "gc/object.h"
#include "metadata/assembly_name.h"
#include "runtime/vm/thread.h"

namespace cilbridge::corelib {

// System.Reflection.NativeAssemblyNameParts.
struct AssemblyNameParts {
  const char16_t* name;
  metadata::Version version;
  const char16_t* culture;
  const uint8_t* keyOrToken;
  int32_t keyOrTokenLength;
  uint32_t flags;

  [[nodiscard]] metadata::Blob keyOrTokenBytes() const { return {keyOrToken, static_cast<size_t>(keyOrTokenLength)}; }
  [[nodiscard]] metadata::AssemblyName toName() const;
};

// Its displayName, but always with a culture and a token: handlers commonly cut the name at its first comma.
std::string fullNameOf(metadata::AssemblyName name);

// A System.Reflection.AssemblyName.
gc::Object* makeAssemblyNameObject(vm::Thread& thread, const metadata::AssemblyName& name);

}  // namespace cilbridge::corelib
