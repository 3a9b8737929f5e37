#include "jit/store/shelf.h"

#include <unordered_set>

#include "jit/import/profile.h"
#include "jit/store/private_file.h"
#include "jit/store/references.h"
#include "metadata/error.h"
#include "metadata/image.h"

namespace cilbridge::jit {

namespace {

constexpr size_t kLargestFrameworkFile = size_t{64} << 20;
constexpr size_t kLargestApplicationFile = size_t{1} << 30;

// Writing a file takes about as long as compiling one method for each 50 kB in it. Later runs repay a few times that.
constexpr size_t kFewestAdditions = 8;
constexpr size_t kBytesRepaidByAddition = 200 << 10;

size_t sizeLimitFor(Shelf::Owner owner) {
  return owner == Shelf::Owner::Framework ? kLargestFrameworkFile : kLargestApplicationFile;
}

// Code rests on the layouts and the members of whatever its assemblies have reached through their references.
std::vector<types::Assembly*> withAllReached(std::vector<types::Assembly*> assemblies) {
  std::unordered_set<types::Assembly*> seen(assemblies.begin(), assemblies.end());
  for (size_t next = 0; next < assemblies.size(); next++) {
    if (!isFoundByName(*assemblies[next])) continue;
    for (types::Assembly* reached : assemblies[next]->manifestModule().boundAssemblies()) {
      if (seen.insert(reached).second) assemblies.push_back(reached);
    }
  }
  return assemblies;
}

// An assembly's MVID says nothing of its other files.
bool isOneFile(types::Assembly& assembly) {
  return assembly.manifestModule().image().rowCount(metadata::Table::File) == 0;
}

}  // namespace

Shelf::Shelf(types::TypeSystem& types, Owner owner, std::filesystem::path path, Start start, uint64_t runtimeKey,
             const OwnImage& own)
    : owner_(owner),
      path_(std::move(path)),
      runtimeKey_(runtimeKey),
      own_(own),
      mapping_(start == Start::FromFile ? mapPrivateFile(path_) : vm::Mapping()),
      file_({mapping_.as<const uint8_t>(), mapping_.size()}, runtimeKey),
      assemblies_(types.defaultContext(), file_.assemblies()) {}

Bytes Shelf::keyOf(types::Method& method) {
  ReferenceWriter writer(assemblies_);
  writer.writeMethod(method);
  return std::move(writer.bytes);
}

std::optional<MachineCode> Shelf::find(vm::Thread& thread, const ImportRequest& request) {
  const std::optional<StoredRecord> record = file_.find(keyOf(request.method));
  try {
    if (!record || !assemblies_.areCurrent(record->dependencies)) return {};
    return decodeMethod(thread, request, record->body, assemblies_, own_);
  } catch (const Error&) {
    request.recording->blockCounts.clear();
    request.recording->calls.clear();
    return {};  // compiling the method will show whether the fault is the program's
  }
}

void Shelf::add(const ImportRequest& request, const MachineCode& code) {
  std::optional<Bytes> body = encodeMethod(request, code, assemblies_, own_);
  if (!body) return;
  Addition addition{keyOf(request.method), std::move(*body), assembliesMentionedBy(request.method)};
  const std::scoped_lock lock(mutex_);
  if (addedBytes_ + addition.body.size() > sizeLimitFor(owner_)) return;
  addedBytes_ += addition.body.size();
  additions_.push_back(std::move(addition));
}

bool Shelf::hasEnoughToSave() const {
  const std::scoped_lock lock(mutex_);
  return additions_.size() >= kFewestAdditions + file_.size() / kBytesRepaidByAddition;
}

std::optional<Bytes> Shelf::dependenciesOf(const std::vector<types::Assembly*>& mentioned) {
  ByteWriter indices;
  for (types::Assembly* assembly : withAllReached(mentioned)) {
    if (!isFoundByName(*assembly) || !isOneFile(*assembly)) return {};
    if (owner_ == Owner::Framework && !assembly->isFramework()) return {};
    indices.writeNumber(assemblies_.indexOf(*assembly));
  }
  return std::move(indices.bytes);
}

size_t Shelf::save() {
  const std::scoped_lock lock(mutex_);
  std::map<std::vector<types::Assembly*>, std::optional<Bytes>> dependencies;
  std::unordered_set<std::string_view> keys;
  std::vector<StoredRecord> added;
  for (const Addition& addition : additions_) {
    const auto [known, isNew] = dependencies.try_emplace(addition.mentioned);
    if (isNew) known->second = dependenciesOf(addition.mentioned);
    const std::optional<Bytes>& indices = known->second;
    if (indices && keys.insert(textOf(addition.key)).second) added.push_back({addition.key, *indices, addition.body});
  }

  // A full file starts again, and so comes to hold what is still in use.
  std::vector<StoredRecord> records;
  if (file_.size() + addedBytes_ <= sizeLimitFor(owner_)) records = file_.records();
  std::erase_if(records, [&](const StoredRecord& record) {
    return keys.contains(textOf(record.key)) ||
           (owner_ == Owner::Application && assemblies_.includesStale(record.dependencies));
  });
  records.insert(records.end(), added.begin(), added.end());
  if (!added.empty() || file_.size() == 0) {
    replacePrivateFile(path_, StoreFile::compose(runtimeKey_, assemblies_.toBytes(), records));
  }
  return records.size();
}

}  // namespace cilbridge::jit
