#pragma once

// Types and members in a form that means the same in another process: rows of assemblies, and type arguments.

#include "jit/store/assembly_table.h"
#include "runtime/types/field.h"
#include "runtime/types/method.h"

namespace cilbridge::jit {

// Whether another process can find the assembly by its name.
bool isFoundByName(types::Assembly& assembly);

// The assemblies that a method's name mentions, its type arguments included. Empty if it has no such form.
std::vector<types::Assembly*> assembliesMentionedBy(types::Method& method);

class ReferenceWriter : public ByteWriter {
 public:
  explicit ReferenceWriter(AssemblyTable& assemblies) : assemblies_(assemblies) { bytes.reserve(kUsualSize); }

  void writeType(types::Type& type);
  void writeMethod(types::Method& method);
  void writeField(types::Field& field);

  // What has been written is of no use once something had no such form.
  void giveUp() { isWhole_ = false; }
  bool isWhole() const { return isWhole_; }

 private:
  static constexpr size_t kUsualSize = 40;

  void writeNameable(types::Type& type);

  AssemblyTable& assemblies_;
  bool isWhole_ = true;
};

// These load assemblies, and throw Error.
class ReferenceReader : public ByteReader {
 public:
  ReferenceReader(Blob bytes, AssemblyTable& assemblies) : ByteReader(bytes), assemblies_(assemblies) {}

  types::Type& readType(size_t depth = 0);
  types::Method& readMethod();
  types::Field& readField();

 private:
  metadata::Token readRow(metadata::Table table);
  std::vector<types::Type*> readArguments(size_t count, size_t depth);

  AssemblyTable& assemblies_;
};

}  // namespace cilbridge::jit
