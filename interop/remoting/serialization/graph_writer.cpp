#include <algorithm>
#include <array>
#include <unordered_map>

#include "interop/remoting/encoding/encoder.h"
#include "interop/remoting/serialization/allowance.h"
#include "interop/remoting/serialization/graph.h"
#include "interop/remoting/serialization/identity_table.h"
#include "interop/remoting/serialization/library.h"
#include "interop/remoting/serialization/nesting_check.h"
#include "interop/remoting/serialization/object_list.h"
#include "interop/remoting/serialization/recycled.h"
#include "interop/remoting/serialization/type_table.h"
#include "runtime/types/type_system.h"
#include "runtime/vm/calls.h"
#include "runtime/vm/objects.h"

namespace cilbridge::remoting {
namespace {

using encoding::Position;

constexpr size_t kBorrowedBytes = size_t{128} << 10;

// Nobody can change a collection through these, so a copy serves the receiver better than a proxy would.
bool isReadOnlyView(types::Type& interface) {
  const std::string_view name = interface.definition().name();
  return isFrameworkType(interface) && interface.definition().nameSpace().starts_with("System.Collections") &&
         (name.starts_with("IEnumerable") || name.starts_with("IReadOnly") || name.starts_with("IImmutable"));
}

// An object gets its room when it is first met, and its fields and elements when its turn comes.
class GraphWriter {
 public:
  GraphWriter(vm::Thread& thread, size_t maxBytes, References* references, encoding::Words room)
      : thread_(thread),
        references_(references),
        audience_(references != nullptr ? references->audience() : Audience::Runtime),
        maxBytes_(maxBytes),
        out_(maxBytes, std::move(room)) {}

  encoding::Words write(const Row& row, void* const* values) && {
    const StructSize size = row.size();
    const Position start = out_.addStruct(encoding::Encoder::kRoot, size);
    for (const Member& member : row.members()) writeMember(member, Place::outside(values[member.offset]), start, size);
    for (current_ = 1; current_ <= nodes_.size(); ++current_) {
      fill(nodes_[current_ - 1]);
      thread_.poll();
    }
    for (const auto& [shape, self] : serialized_) objects_.notify(*shape, kOnSerialized, self);
    if (references_ == nullptr) checkTypeNames();
    writeTypeTable(start + size.dataWords + row.typeTablePointer());
    encoding::Words words = std::move(out_).finish();
    if (audience_ == Audience::Runtime) pad(words);
    return words;
  }

 private:
  // One for each of objects_. A position of 0 stands for none.
  struct Node {
    const Shape* shape = nullptr;  // null if there is nothing to fill in
    Position listPointer = 0;      // a pointer to its text or items
    Position recordPointer = 0;    // a pointer to the record that names its type
    Position body = 0;             // its fields or elements
    uint32_t count = 0;            // of the elements
    uint32_t parent = 0;
    const Member* outerMember = nullptr;  // of the parent, and of the innermost struct in that
    const Member* innerMember = nullptr;
  };

  struct RecentType {
    const Shape* shape;
    uint32_t number;
  };

  uint32_t addNode(gc::Object* object) {
    nodes_.push_back({.parent = current_, .outerMember = trail_.front(), .innerMember = trail_.back()});
    return objects_.add(object);
  }
  Node& node(uint32_t number) { return nodes_[number - 1]; }

  [[noreturn]] void refuse(const Shape& shape, std::string_view why) {
    constexpr size_t kMaxSteps = 24;
    std::vector<const Member*> steps(trail_.rbegin(), trail_.rend());
    uint32_t number = current_;
    for (; number != 0 && steps.size() < kMaxSteps; number = node(number).parent) {
      steps.push_back(node(number).innerMember);
      if (node(number).outerMember != steps.back()) steps.push_back(node(number).outerMember);
    }
    std::string path = number != 0 ? "..." : "";
    for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
      path += (step == steps.rbegin() || (*step)->name == "[]" ? "" : ".") + (*step)->name;
    }
    encoding::failData("{} cannot be serialized: {} is {}", path, shape.name, why);
  }

  uint32_t typeNumberOf(const Shape& shape) {
    // Scanning the types would end at a different place each time, which the processor cannot predict.
    RecentType& recent = recentTypes_[reinterpret_cast<uintptr_t>(&shape) % recentTypes_.size()];
    if (recent.shape != &shape) recent = {&shape, findTypeNumber(shape)};
    return recent.number;
  }

  uint32_t findTypeNumber(const Shape& shape) {
    constexpr size_t kScannedTypes = 16;
    for (uint32_t i = 0; i < std::min(types_.size(), kScannedTypes); ++i) {
      if (types_[i] == &shape) return i + 1;
    }
    if (types_.size() >= kScannedTypes) {
      const auto [entry, isNew] = laterTypeNumbers_.try_emplace(&shape, types_.size() + 1);
      if (!isNew) return entry->second;
    }
    types_.push_back(&shape);
    isUndeclared_.push_back(false);
    TypeTable::checkCount(types_.size());
    return static_cast<uint32_t>(types_.size());
  }

  // The reader finds these types by their names. It can declare the first, which is the root's, unless that is boxed.
  void checkTypeNames() {
    ConstructionCount constructions = 0;
    for (size_t i = 0; i < types_.size(); ++i) {
      const Shape& shape = *types_[i];
      if (isUndeclared_[i] && (i != 0 || shape.type->isValueType()))
        TypePolicy::checkName(*shape.type, shape.name, constructions);
    }
  }

  // Zeros at the end pay for objects that are much larger than what is written of them.
  void pad(encoding::Words& words) const {
    const uint64_t allowance = allowanceFor(words.size() * sizeof(encoding::Word));
    if (objectBytes_ <= allowance) return;
    const uint64_t count =
        words.size() + (objectBytes_ - allowance - 1) / (kAllocatedPerInputByte * sizeof(encoding::Word)) + 1;
    if (count * sizeof(encoding::Word) > maxBytes_) {
      encoding::failData("the objects take more than {} times the limit of {} bytes", kAllocatedPerInputByte,
                         maxBytes_);
    }
    words.resize(count);
  }

  void writeTypeTable(Position from) {
    if (types_.empty()) return;
    Position entry = out_.addList(from, Width::Pointer, types_.size());
    for (const Shape* shape : types_) {
      out_.addText(entry++, shape->description);
      if (audience_ == Audience::Described) references_->noteWritten(*shape);
    }
  }

  Position addRecord(Position from, const Shape& shape, StructSize size) {
    const Position record = out_.addStruct(from, size);
    const uint32_t number = typeNumberOf(shape);
    out_.setField(record, kTypeNumberSlot, &number);
    return record;
  }

  void fill(Node node) {
    if (node.shape == nullptr) return;
    const Shape& shape = *node.shape;
    if (shape.type->isArray())
      return writeElements(shape.element, objects_.elementsOf(current_), node.body, node.count);
    if (shape.isException) nesting_.checkException(objects_[current_]);
    if (!shape.type->isValueType()) return writeMembers(shape, {current_, 0}, node.body);
    trail_.push_back(node.innerMember);
    if (shape.kind == Kind::Scalar) {
      out_.setField(out_.addStruct(node.body, {1, 0}), {widthOf(*shape.type), 0}, vm::dataOf(objects_[current_]));
    } else {
      writePointer(node.body, shape, ObjectList::boxedValueOf(current_));
    }
    trail_.pop_back();
  }

  void announce(const Shape& shape, Place self) {
    if (!shape.callbacks[kOnSerializing].empty()) objects_.notify(shape, kOnSerializing, self);
    if (!shape.callbacks[kOnSerialized].empty()) serialized_.emplace_back(&shape, self);
  }

  void writeMembers(const Shape& shape, Place self, Position start) {
    const bool wantsNotice = !shape.callbacks[kOnSerializing].empty() || !shape.callbacks[kOnSerialized].empty();
    if (wantsNotice && shape.kind != Kind::Collection) announce(shape, self);
    for (const Member& member : shape.members) writeMember(member, self + member.offset, start, shape.size);
  }

  void writeMember(const Member& member, Place place, Position start, StructSize size) {
    if (member.slot.width != Width::Pointer) return out_.setField(start, member.slot, objects_.addressOf(place));
    trail_.push_back(&member);
    writePointer(start + size.dataWords + member.slot.offset, member.shape(thread_), place);
    trail_.pop_back();
  }

  void writeElements(const Member& element, Place place, Position start, uint32_t count) {
    const Shape& shape = element.shape(thread_);
    const size_t stride = element.type->size();
    trail_.push_back(&element);
    for (uint32_t i = 0; i < count; ++i, place.offset += stride) {
      if (shape.kind == Kind::Struct) {
        writeMembers(shape, place, start + i * shape.size.words());
      } else if (isInPlace(shape)) {
        if (gc::Object* object = referenceAt(place))
          writeMembers(shape, {addNode(object), 0}, start + i * shape.size.words());
      } else {
        writePointer(start + i, shape, place);
      }
    }
    trail_.pop_back();
  }

  bool isInPlace(const Shape& element) const {
    return element.kind == Kind::Struct || (audience_ == Audience::Stock && element.isConcreteClass());
  }

  gc::Object* referenceAt(Place place) const { return *reinterpret_cast<gc::Object**>(objects_.addressOf(place)); }

  void writePointer(Position from, const Shape& declared, Place place) {
    if (declared.type->isReferenceType()) {
      if (gc::Object* object = referenceAt(place)) writeReference(from, declared, object);
    } else if (declared.kind == Kind::Struct) {
      typeNumberOf(declared);
      writeMembers(declared, place, out_.addStruct(from, declared.size));
    } else if (declared.kind == Kind::Collection) {
      writeItems(from, *declared.content.items, vm::box(thread_, *declared.type, objects_.addressOf(place)));
    } else {
      refuse(declared, declared.refusal);
    }
  }

  void writeReference(Position from, const Shape& declared, gc::Object* object) {
    const uint32_t hash = IdentityTable::hashOf(thread_, object);
    uint32_t number = identities_.find(hash, objects_, object);
    if (number == 0) identities_.add(hash, number = addNode(object));
    if (audience_ != Audience::Runtime && declared.isList()) return writeList(from, declared, number);
    if (audience_ != Audience::Runtime && declared.view.items != nullptr) {
      writeItems(from, *declared.view.items, object);
      return;
    }
    types::Type& type = vm::typeOf(object);
    const Shape& actual = &type == declared.type ? declared : shapeOf(thread_, type);
    if (references_ != nullptr && writeCapability(from, declared, actual, number)) return;
    if (actual.kind == Kind::Refused) refuse(actual, actual.refusal);
    if (actual.kind == Kind::Reference) refuse(actual, "passed only by reference, so it cannot be stored");

    const bool isList = &actual == &declared && (actual.kind == Kind::Text || actual.isList());
    if (isList && comparerOf(actual, number) == nullptr) return writeList(from, actual, number);
    if (node(number).recordPointer != 0) return out_.alias(from, node(number).recordPointer);
    node(number).recordPointer = from;
    if (references_ == nullptr && &actual != &declared) isUndeclared_[typeNumberOf(actual) - 1] = true;
    writeRecord(from, actual, number);
  }

  // Returns whether the object goes by reference.
  bool writeCapability(Position from, const Shape& declared, const Shape& actual, uint32_t number) {
    if (declared.kind == Kind::Reference) {
      if ((actual.hasElements() || actual.kind == Kind::Text) && isReadOnlyView(*declared.type)) return false;
      out_.setCapability(from, references_->send(thread_, objects_[number], *declared.type));
      return true;
    }
    if (declared.kind != Kind::Untyped && declared.type->baseType() != nullptr) return false;
    types::Type* contract = references_->contractOf(thread_, objects_[number]);
    if (contract == nullptr && actual.kind == Kind::Reference) contract = actual.type;
    if (contract == nullptr) return false;
    const Position record = addRecord(from, shapeOf(thread_, *contract), kBoxSize);
    out_.setCapability(record + kBoxSize.dataWords, references_->send(thread_, objects_[number], *contract));
    return true;
  }

  gc::Object* comparerOf(const Shape& shape, uint32_t number) {
    if (shape.content.comparer == nullptr) return nullptr;
    return vm::call<gc::Object*>(thread_, *shape.content.comparer, objects_[number]);
  }

  void writeRecord(Position from, const Shape& shape, uint32_t number) {
    const bool isBox = shape.type->isValueType() || shape.kind == Kind::Text || shape.kind == Kind::Vector;
    const StructSize size = isBox ? kBoxSize : shape.size;
    const Position record = addRecord(from, shape, size);
    const Position pointers = record + size.dataWords;
    if (shape.type->isValueType() || shape.kind == Kind::Class) objectBytes_ += shape.type->instanceFieldBytes();
    if (shape.type->isValueType()) return fillLater(number, shape, pointers + kValuePointer);
    if (shape.kind == Kind::Class) return fillLater(number, shape, record);
    if (shape.kind == Kind::Collection) announce(shape, {number, 0});
    writeList(pointers + kValuePointer, shape, number);
    if (shape.kind == Kind::Grid) writeBounds(pointers + kExtraPointer, vm::ArrayView(objects_[number]));
    if (shape.kind == Kind::Collection) {
      fillLater(number, shape, record);
      const Shape& anything = shapeOf(thread_, thread_.types().core(types::CoreType::Object));
      if (gc::Object* comparer = comparerOf(shape, number))
        writeReference(pointers + kExtraPointer, anything, comparer);
    }
  }

  void fillLater(uint32_t number, const Shape& shape, Position body, uint32_t count = 0) {
    // One that was first met as a reference may have had its turn.
    if (number <= current_) number = addNode(objects_[number]);
    node(number).shape = &shape;
    node(number).body = body;
    node(number).count = count;
  }

  void writeBounds(Position from, vm::ArrayView array) {
    std::vector<int32_t> bounds;
    for (uint32_t i = 0; i < array.rank(); ++i) bounds.insert(bounds.end(), {array.lowerBoundOf(i), array.lengthOf(i)});
    out_.addCopiedList(from, Width::FourBytes, bounds.size(), bounds.data());
  }

  void writeList(Position from, const Shape& shape, uint32_t number) {
    if (node(number).listPointer != 0) return out_.alias(from, node(number).listPointer);
    node(number).listPointer = from;
    gc::Object* object = objects_[number];
    if (shape.kind == Kind::Text) {
      objectBytes_ += object->length() * sizeof(char16_t);
      return out_.addText(from, vm::StringView(object).text());
    }
    if (shape.kind != Kind::Collection) return addElements(from, number, object->length());

    objectBytes_ += shape.type->instanceFieldBytes();
    const Shape::Content& content = shape.content;
    if (content.listItems != nullptr) {
      gc::Object* items = vm::getReference(object, *content.listItems);
      // Another thread may be changing it.
      return addElements(from, addNode(items),
                         std::min(vm::fieldOf<uint32_t>(object, *content.listSize), items->length()));
    }
    const uint32_t items = writeItems(from, *content.items, object);
    const bool hasOwnComparer = comparerOf(shape, number) != nullptr;
    nesting_.checkKeys(shape, objects_[items], hasOwnComparer);
  }

  // Returns the number of their array.
  uint32_t writeItems(Position from, types::Method& takeApart, gc::Object* collection) {
    const uint32_t items = addNode(vm::call<gc::Object*>(thread_, takeApart, collection));
    addElements(from, items, objects_[items]->length());
    return items;
  }

  void addElements(Position from, uint32_t array, uint32_t count) {
    const Shape& shape = shapeOf(thread_, vm::typeOf(objects_[array]));
    const Shape& element = shape.element.shape(thread_);
    const Width width = shape.element.slot.width;
    const uint64_t bytes = uint64_t{count} * element.type->size();
    objectBytes_ += bytes;
    const std::byte* data = vm::ArrayView(objects_[array]).data();
    if (width == Width::Bit) {
      const Position start = out_.addList(from, width, count);
      for (uint32_t i = 0; i < count; ++i) out_.setBit(start, i, data[i] != std::byte{0});
    } else if (width != Width::Pointer) {
      const bool isOffered = references_ != nullptr && bytes >= kBorrowedBytes;
      const auto segment = isOffered ? references_->borrow(thread_, objects_[array], bytes) : std::nullopt;
      if (!segment) return out_.addCopiedList(from, width, count, data);
      out_.addFarList(from, width, count, *segment);
      objectBytes_ -= bytes;  // its own segment pays for it
    } else if (isInPlace(element)) {
      typeNumberOf(element);
      fillLater(array, shape, out_.addStructList(from, element.size, count), count);
    } else {
      fillLater(array, shape, out_.addList(from, width, count), count);
    }
  }

  vm::Thread& thread_;
  References* references_;
  Audience audience_;
  size_t maxBytes_;
  encoding::Encoder out_;
  uint64_t objectBytes_ = 0;  // as the reader will count them
  ObjectList objects_{thread_};
  Recycled<Node> nodes_{thread_};
  IdentityTable identities_{thread_};
  NestingCheck nesting_{thread_};
  uint32_t current_ = 0;              // the object that is being filled in
  std::vector<const Member*> trail_;  // the way from there to the value at hand
  std::vector<const Shape*> types_;
  std::vector<bool> isUndeclared_;  // for each of those: stored where another type is declared
  std::array<RecentType, 31> recentTypes_{};
  std::unordered_map<const Shape*, uint32_t> laterTypeNumbers_;
  std::vector<std::pair<const Shape*, Place>> serialized_;
};

}  // namespace

encoding::Words writeGraph(vm::Thread& thread, const Row& row, void* const* values, size_t maxBytes,
                           References* references, encoding::Words room) {
  if (row.isScalar()) {
    encoding::Encoder out(maxBytes, std::move(room));
    const Position start = out.addStruct(encoding::Encoder::kRoot, row.size());
    for (const Member& member : row.members()) out.setField(start, member.slot, values[member.offset]);
    return std::move(out).finish();
  }
  return GraphWriter(thread, maxBytes, references, std::move(room)).write(row, values);
}

}  // namespace cilbridge::remoting
