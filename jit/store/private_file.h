#pragma once

// Files that hold machine code, and so must be writable by this user alone.

#include <filesystem>

#include "metadata/blob.h"
#include "runtime/vm/mapping.h"

namespace cilbridge::jit {

// Empty if the file is missing, is a link, or could have been written by anyone else.
vm::Mapping mapPrivateFile(const std::filesystem::path& path);

// Makes the folder if need be. A reader sees the old file or the new one, whole. Throws std::system_error.
void replacePrivateFile(const std::filesystem::path& path, metadata::Blob contents);

}  // namespace cilbridge::jit
