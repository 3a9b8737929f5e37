#include "jit/store/stored_method.h"

#include <map>

#include "jit/import/profile.h"
#include "jit/store/stored_symbols.h"

namespace cilbridge::jit {

namespace {

// Each block takes a byte of IL, but one that is never reached takes none of code.
constexpr size_t kBlockCountLimit = 1 << 20;

template <class Item, class Write>
void writeList(ByteWriter& writer, const std::vector<Item>& items, Write write) {
  writer.writeNumber(items.size());
  for (const Item& item : items) write(item);
}

template <class Read>
auto readList(ByteReader& reader, Read read) {
  std::vector<decltype(read())> items(reader.readLength());
  for (auto& item : items) item = read();
  return items;
}

uint32_t readWord(ByteReader& reader) { return uint32_t(reader.readNumber()); }

void writeRoots(ByteWriter& writer, const std::vector<vm::FrameRoot>& roots) {
  writeList(writer, roots, [&](const vm::FrameRoot& root) {
    writer.writeSigned(root.offset);
    writer.writeNumber(uint8_t(root.kind));
  });
}

std::vector<vm::FrameRoot> readRoots(ByteReader& reader) {
  return readList(reader, [&] { return vm::FrameRoot{reader.readSigned(), vm::RootKind(reader.readByte())}; });
}

void writeFrames(ReferenceWriter& writer, const vm::CompiledMethod& frames, types::Method& method) {
  writeRoots(writer, frames.frameRoots);
  writeRoots(writer, frames.safepointRoots);
  writeList(writer, frames.safepoints, [&](const vm::Safepoint& point) {
    writer.writeNumber(point.returnOffset);
    writer.writeNumber(point.referenceRegisters);
    writer.writeNumber(point.interiorRegisters);
    writer.writeNumber(point.firstRoot);
    writer.writeNumber(point.rootCount);
  });
  writeList(writer, frames.ranges, [&](const vm::CodeRange& range) {
    writer.writeNumber(range.start);
    writer.writeSigned(range.clause);
    writer.writeSigned(int32_t(range.position));
  });
  writeList(writer, frames.positions, [&](const vm::SourcePosition& position) {
    writer.writeNumber(position.method != &method ? 1 : 0);
    if (position.method != &method) writer.writeMethod(*position.method);
    writer.writeNumber(position.ilOffset);
    writer.writeSigned(int32_t(position.inlinedAt));
  });
  writeList(writer, frames.clauses, [&](const vm::HandlerClause& clause) {
    writer.writeNumber(uint8_t(clause.kind));
    if (clause.kind == vm::HandlerClause::Kind::Catch) writer.writeType(*clause.catchType);
    writer.writeNumber(clause.landing);
    writer.writeNumber(clause.filter);
    writer.writeSigned(clause.next);
  });
}

void readFrames(ReferenceReader& reader, vm::CompiledMethod& frames, types::Method& method) {
  frames.frameRoots = readRoots(reader);
  frames.safepointRoots = readRoots(reader);
  frames.safepoints = readList(reader, [&] {
    return vm::Safepoint{readWord(reader), uint16_t(readWord(reader)), uint16_t(readWord(reader)), readWord(reader),
                         readWord(reader)};
  });
  frames.ranges = readList(reader, [&] {
    return vm::CodeRange{readWord(reader), reader.readSigned(), uint32_t(reader.readSigned())};
  });
  frames.positions = readList(reader, [&] {
    types::Method* owner = reader.readByte() != 0 ? &reader.readMethod() : &method;
    return vm::SourcePosition{owner, readWord(reader), uint32_t(reader.readSigned())};
  });
  frames.clauses = readList(reader, [&] {
    const auto kind = vm::HandlerClause::Kind(reader.readByte());
    types::Type* caught = kind == vm::HandlerClause::Kind::Catch ? &reader.readType().load() : nullptr;
    return vm::HandlerClause{kind, caught, readWord(reader), readWord(reader), reader.readSigned()};
  });
}

// A symbol is spelt out where it is first used, and numbered after that.
void writeRelocations(ReferenceWriter& writer, const MachineCode& code, const ImportRequest& request,
                      const OwnImage& own) {
  std::map<std::pair<Symbol::Role, int64_t>, size_t> numbers;
  writeList(writer, code.relocations, [&](const Relocation& relocation) {
    const auto [known, isNew] = numbers.try_emplace({relocation.symbol.role, relocation.address}, numbers.size());
    writer.writeNumber(uint8_t(relocation.form));
    writer.writeNumber(relocation.offset);
    writer.writeNumber(known->second);
    if (isNew) writeSymbol(writer, {relocation.symbol, relocation.address}, request, own);
  });
}

void readRelocations(vm::Thread& thread, ReferenceReader& reader, MachineCode& code, const ImportRequest& request,
                     const OwnImage& own) {
  std::vector<BoundSymbol> symbols;
  code.relocations = readList(reader, [&] {
    const auto form = Relocation::Form(reader.readBelow(uint8_t(Relocation::Form::Bucket32) + 1));
    const uint32_t offset = reader.readBelow(code.bytes.size());
    const size_t number = reader.readBelow(symbols.size() + 1);
    if (number == symbols.size()) symbols.push_back(readSymbol(thread, reader, request, own));
    const Relocation relocation{form, offset, symbols[number].symbol, symbols[number].address};
    const bool callsNoMethod = form == Relocation::Form::Relative32 && relocation.symbol.role != Symbol::Role::Entry;
    if (callsNoMethod || offset + relocation.size() > code.bytes.size()) reader.reject("a relocation is malformed");
    return relocation;
  });
}

}  // namespace

std::optional<Bytes> encodeMethod(const ImportRequest& request, const MachineCode& code, AssemblyTable& assemblies,
                                  const OwnImage& own) {
  ReferenceWriter writer(assemblies);
  writer.writeRun(code.bytes);
  writer.writeNumber(request.recording->blockCounts.size());
  writeRelocations(writer, code, request, own);
  writeFrames(writer, *code.description, request.method);
  if (!writer.isWhole()) return {};
  writer.bytes.shrink_to_fit();
  return std::move(writer.bytes);
}

MachineCode decodeMethod(vm::Thread& thread, const ImportRequest& request, Blob body, AssemblyTable& assemblies,
                         const OwnImage& own) {
  ReferenceReader reader(body, assemblies);
  MachineCode code;
  const Blob bytes = reader.readRun();
  code.bytes.assign(bytes.begin(), bytes.end());
  request.recording->blockCounts.resize(reader.readBelow(kBlockCountLimit));
  readRelocations(thread, reader, code, request, own);
  readFrames(reader, *code.description, request.method);
  return code;
}

}  // namespace cilbridge::jit
