#include "diagnostics/code_description.h"

#include <filesystem>

#include "metadata/error.h"
#include "metadata/printable.h"
#include "pdb/source_lines.h"
#include "registry-free-resolver/directory.h"
#include "runtime/vm/frame_cursor.h"
#include "runtime/vm/runtime.h"

namespace cilbridge::diagnostics {
namespace {

std::optional<pdb::File> pdbBeside(const std::string& assemblyPath) {
  const std::string path = std::filesystem::path(assemblyPath).replace_extension(".pdb");
  if (!path.starts_with('/') || !resolver::isFile(path)) return std::nullopt;
  return pdb::File{path, std::make_unique<metadata::FileBytes>(path)};
}

// As in a stack trace, a faulty PDB costs only the lines.
class ModuleLines {
 public:
  explicit ModuleLines(types::Module& module) {
    if (module.isDynamic() || module.assembly().isFramework()) return;
    try {
      lines_ = pdb::SourceLines::open(module.image(), [&] { return pdbBeside(module.image().path()); });
    } catch (const Error& error) {
      std::fprintf(stderr, "cilbridge: no source lines: %s\n", printable(error.what()).c_str());
    }
  }

  pdb::Location locate(metadata::Token method, uint32_t ilOffset) const {
    try {
      return lines_ != nullptr ? lines_->locateInMethod(method, ilOffset).value_or(pdb::Location{}) : pdb::Location{};
    } catch (const Error&) {
      return {};
    }
  }

 private:
  std::unique_ptr<pdb::SourceLines> lines_;
};

SourceFrame describeFrame(vm::Thread& thread, const vm::StackFrame& frame) {
  types::Method& method = *frame.method;
  if (method.kind() != types::MethodKind::Defined) return {nameOf(method)};
  const auto& lines = vm::extensionsOf(thread, *method.module()).get<ModuleLines>(*method.module());
  const pdb::Location location = lines.locate(method.token(), frame.ilOffset);
  return {nameOf(method), printable(location.file), location.line};
}

}  // namespace

std::string nameOf(types::Method& method) { return printable(method.displayName()); }

CodeDescription describe(vm::Thread& thread, const vm::CompiledMethod& code) {
  CodeDescription description{nameOf(*code.method), uintptr_t(code.code), code.size};
  for (size_t index = 0; index < code.ranges.size(); ++index) {
    CodeRow row{code.ranges[index].start, index + 1 < code.ranges.size() ? code.ranges[index + 1].start : code.size};
    if (row.start >= row.end) continue;
    std::vector<vm::StackFrame> frames;
    vm::appendSourceFrames(code, code.code + row.start + 1, nullptr, frames);
    for (const vm::StackFrame& frame : frames) row.frames.push_back(describeFrame(thread, frame));
    description.rows.push_back(std::move(row));
  }
  return description;
}

}  // namespace cilbridge::diagnostics
