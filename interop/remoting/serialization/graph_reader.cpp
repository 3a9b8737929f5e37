#include <algorithm>
#include <cstring>

#include "interop/remoting/encoding/wtf8.h"
#include "interop/remoting/serialization/allowance.h"
#include "interop/remoting/serialization/graph.h"
#include "interop/remoting/serialization/nesting_check.h"
#include "interop/remoting/serialization/object_list.h"
#include "interop/remoting/serialization/reference_order.h"
#include "interop/remoting/serialization/type_table.h"
#include "runtime/types/assignability.h"
#include "runtime/types/type_system.h"
#include "runtime/vm/calls.h"
#include "runtime/vm/dispatch.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/statics.h"

namespace cilbridge::remoting {
namespace {

using encoding::failData;
using encoding::Pointer;
using encoding::Target;

// The number of the object that each word of the input has become.
class ObjectsByWord {
 public:
  explicit ObjectsByWord(encoding::Segment words) : words_(words) {}

  uint32_t& operator[](const encoding::Word* word) {
    if (pages_.empty()) pages_.resize(words_.size() / kPageWords + 1);
    const auto index = static_cast<size_t>(word - words_.data());
    std::unique_ptr<Page>& page = pages_[index / kPageWords];
    if (!page) page = std::make_unique<Page>();
    return (*page)[index % kPageWords];
  }

 private:
  static constexpr size_t kPageWords = 256;
  using Page = std::array<uint32_t, kPageWords>;

  encoding::Segment words_;
  std::vector<std::unique_ptr<Page>> pages_;
};

// An object is allocated when it is first met, and filled in when its turn comes. Collections are built after that,
// each after those that it reaches, since they hash and compare their items.
class GraphReader {
 public:
  GraphReader(vm::Thread& thread, const encoding::Decoder& in, Pointer table, TypePolicy& policy,
              References* references)
      : thread_(thread),
        in_(in),
        references_(references),
        table_(thread, in, table, policy, references != nullptr ? references->constructions() : constructions_),
        known_(in.words()),
        unreadWords_(in.words().size()),
        allowance_(allowanceFor(in.words().size_bytes())) {}

  void read(const Row& row, const Target& root, void* const* values) {
    for (const Member& member : row.members()) readMember(member, root, Place::outside(values[member.offset]));
    for (Recycled<Unfilled, 1> generation(thread_); !unfilled_.empty(); generation.clear()) {
      generation.swap(unfilled_);
      for (const Unfilled& next : generation) {
        fill(next);
        thread_.poll();
      }
    }
    for (const uint32_t exception : exceptions_) nesting_.checkException(objects_[exception]);
    if (isShared_ && unfinished_.size() > 1) sortUnfinished();
    for (; !unfinished_.empty(); unfinished_.pop_back()) finish(unfinished_.back());
    for (size_t i = listeners_.size(); i-- > 0;)
      objects_.notify(*listeners_[i].shape, kOnDeserialized, listeners_[i].self);
    for (const Unfinished& step : listeners_) notifyListener(step);
  }

 private:
  struct Unfilled {
    Binding binding;
    uint32_t number;
    Target source;
  };
  struct Unfinished {
    const Shape* shape;
    Place self;
    uint32_t items = 0;
    uint32_t comparer = 0;
  };

  void charge(const Target& source, uint64_t bytes) {
    if (source.words() > unreadWords_) failData("objects in the input overlap");
    if (bytes > allowance_)
      failData("the input asks for more than {} times its size in memory", kAllocatedPerInputByte);
    unreadWords_ -= source.words();
    allowance_ -= bytes;
  }

  void fill(const Unfilled& next) {
    const Shape& shape = *next.binding.shape;
    if (shape.type->isArray()) return readElements(shape.element, next.source, objects_.elementsOf(next.number));
    if (!shape.type->isValueType()) return readMembers(next.binding, next.source, {next.number, 0});
    const Place value = ObjectList::boxedValueOf(next.number);
    if (shape.kind != Kind::Scalar) return readPointer(shape, next.source.pointer(kValuePointer), value);
    in_.structAt(next.source.pointer(kValuePointer)).getField({widthOf(*shape.type), 0}, objects_.addressOf(value));
  }

  void readMembers(Binding binding, const Target& source, Place self) {
    const Shape& shape = *binding.shape;
    if (!shape.callbacks[kOnDeserializing].empty()) objects_.notify(shape, kOnDeserializing, self);
    if (!shape.callbacks[kOnDeserialized].empty() || shape.onDeserialization != nullptr) {
      // A struct's turn comes before a collection copies it.
      (shape.kind == Kind::Struct ? unfinished_ : listeners_).push_back({&shape, self});
    }
    for (const Member& member : *binding.members) readMember(member, source, self + member.offset);
    if (shape.isValid != nullptr && !shape.isValid(objects_.addressOf(self))) failData("a {} is not valid", shape.name);
  }

  void readMember(const Member& member, const Target& source, Place place) {
    if (member.slot.width != Width::Pointer) return source.getField(member.slot, objects_.addressOf(place));
    readPointer(member.shape(thread_), source.pointer(member.slot.offset), place);
  }

  void readElements(const Member& element, const Target& list, Place place) {
    const Shape& shape = element.shape(thread_);
    const size_t stride = element.type->size();
    const Binding binding = shape.kind == Kind::Struct ? table_.forStruct(shape) : Binding{};
    for (uint32_t i = 0; i < list.count; ++i, place.offset += stride) {
      if (shape.kind == Kind::Struct) {
        readMembers(binding, list.structAt(i), place);
      } else if (list.width == Width::Composite) {
        store(place, readReference(shape, list.structAt(i)));
      } else {
        readPointer(shape, list.pointerAt(i), place);
      }
    }
  }

  void store(Place place, uint32_t number) {
    vm::storeReference(thread_, objects_.addressOf(place), objects_[number]);
    link(place.holder, number);
  }

  void link(uint32_t holder, uint32_t number) {
    if (number != 0) edges_.push_back({holder, number});
  }

  uint32_t meetAgain(uint32_t number) {
    isShared_ = true;
    return number;
  }

  void readPointer(const Shape& declared, Pointer from, Place place) {
    if (declared.type->isReferenceType()) {
      store(place, readReference(declared, in_.follow(from)));
    } else if (from.isNull()) {
      return;
    } else if (declared.kind == Kind::Struct) {
      const Target source = in_.structAt(from);
      charge(source, 0);
      readMembers(table_.forStruct(declared), source, place);
    } else if (declared.kind == Kind::Collection) {
      // It wraps its items, or they are scalars, so it need not wait for them.
      const uint32_t items = addArray(*declared.content.itemsType, in_.follow(from));
      link(place.holder, items);
      auto* box = vm::call<gc::Object*>(thread_, *declared.content.build, nullptr, objects_[items], nullptr);
      vm::copyValue(thread_, *declared.type, objects_.addressOf(place), vm::dataOf(box));
    } else {
      refuse(declared);
    }
  }

  [[noreturn]] static void refuse(const Shape& shape) {
    if (shape.kind == Kind::Refused) failData("{} cannot be deserialized: it is {}", shape.name, shape.refusal);
    failData("the input does not hold a value that can be a {}", shape.name);
  }

  // Returns the object's number.
  uint32_t readReference(const Shape& declared, const Target& target) {
    if (target.kind == Target::Kind::Null) return 0;
    uint32_t number = 0;
    if (target.kind == Target::Kind::Capability) {
      number = readCapability(declared, target);
    } else if (target.kind == Target::Kind::Struct) {
      number = readRecord(declared, target);
    } else {
      const Shape& shape = declared.view.copyType != nullptr ? shapeOf(thread_, *declared.view.copyType) : declared;
      if (shape.kind != Kind::Text && !shape.isList()) refuse(shape);
      number = readList({&shape, &shape.members}, target, {});
    }
    checkAssignable(vm::typeOf(objects_[number]), declared);
    return number;
  }

  static void checkAssignable(types::Type& actual, const Shape& declared) {
    if (&actual != declared.type && !types::isCompatibleWith(actual, *declared.type)) {
      failData("the input has a {} where a {} belongs", actual.displayName(), declared.name);
    }
  }

  uint32_t readCapability(const Shape& contract, const Target& target) {
    if (references_ == nullptr || contract.kind != Kind::Reference || target.kind != Target::Kind::Capability) {
      refuse(contract);
    }
    return objects_.add(references_->receive(thread_, target.count, *contract.type));
  }

  uint32_t readRecord(const Shape& declared, const Target& record) {
    if (record.words() != 0 && known_[record.start] != 0) return meetAgain(known_[record.start]);
    uint32_t typeNumber = 0;
    record.getField(kTypeNumberSlot, &typeNumber);
    const Binding binding = table_.forRecord(typeNumber, declared);
    const Shape& shape = *binding.shape;
    if (shape.kind == Kind::Reference) return readCapability(shape, in_.follow(record.pointer(kValuePointer)));
    checkAssignable(*shape.type, declared);
    if (shape.kind == Kind::Refused || shape.type->isAbstract() || shape.type->isNullable()) refuse(shape);
    if (shape.kind != Kind::Class && !shape.type->isValueType()) {
      return readList(binding, in_.follow(record.pointer(kValuePointer)), record);
    }
    const uint32_t number = addObject(shape, record);
    if (record.words() != 0) known_[record.start] = number;
    unfilled_.push_back({binding, number, record});
    if (shape.isException) exceptions_.push_back(number);
    return number;
  }

  uint32_t addObject(const Shape& shape, const Target& record) {
    charge(record, shape.type->instanceFieldBytes());
    if (!shape.type->isBeforeFieldInit()) vm::initializeType(thread_, *shape.type);
    return objects_.add(vm::allocateObject(thread_, *shape.type));
  }

  // A string, an array or a collection, whose identity is that of its list. The record may be null.
  uint32_t readList(Binding binding, const Target& list, const Target& record) {
    if (list.kind != Target::Kind::List) refuse(*binding.shape);
    uint32_t unshared = 0;
    uint32_t& number = in_.hasIdentity(list) ? known_[list.start - (list.width == Width::Composite ? 1 : 0)] : unshared;
    const Shape& shape = *binding.shape;
    if (number != 0) return shape.kind == Kind::Text ? number : meetAgain(number);
    switch (shape.kind) {
      case Kind::Text: return number = addString(list);
      case Kind::Vector: return number = addArray(*shape.type, list);
      case Kind::Grid:
        return number = addArray(*shape.type, list, in_.listAt(record.pointer(kExtraPointer), Width::FourBytes));
      default: break;
    }
    number = addObject(shape, record);
    const Unfinished collection{&shape,
                                {number, 0},
                                addArray(*shape.content.itemsType, list),
                                readComparer(in_.follow(record.pointer(kExtraPointer)))};
    link(number, collection.items);
    link(number, collection.comparer);
    if (shape.content.listItems != nullptr) {
      vm::setReference(thread_, objects_[number], *shape.content.listItems, objects_[collection.items]);
      vm::fieldOf<uint32_t>(objects_[number], *shape.content.listSize) = list.count;
    } else {
      unfinished_.push_back(collection);
    }
    if (!shape.isList()) unfilled_.push_back({binding, number, record});
    return number;
  }

  uint32_t readComparer(const Target& target) {
    if (target.kind == Target::Kind::Null) return 0;
    if (std::exchange(isInComparer_, true)) failData("a comparer has a comparer");  // or input could nest them for ever
    const uint32_t number = readReference(shapeOf(thread_, thread_.types().core(types::CoreType::Object)), target);
    isInComparer_ = false;
    return number;
  }

  uint32_t addString(const Target& list) {
    const std::string_view text = encoding::Decoder::textOf(list);
    const std::optional<size_t> length = encoding::utf16Length(text);
    if (!length) failData("a string is not UTF-8");
    charge(list, *length * sizeof(char16_t));
    gc::Object* string = vm::allocateString(thread_, static_cast<int64_t>(*length));
    encoding::decodeWtf8(text, vm::StringView(string).data());
    return objects_.add(string);
  }

  uint32_t addArray(types::Type& type, const Target& list, const Target& bounds = {}) {
    const Shape& shape = shapeOf(thread_, type);
    const Shape& element = shape.element.shape(thread_);
    const bool holdsRecords = list.width == Width::Composite && element.isConcreteClass();  // as a stock client's does
    const Width width = element.kind == Kind::Struct || holdsRecords ? Width::Composite : shape.element.slot.width;
    if (list.kind != Target::Kind::List || (list.width != width && list.count != 0)) refuse(shape);
    const uint64_t bytes = uint64_t{list.count} * type.element()->size();
    charge(holdsRecords ? Target{} : list, bytes);  // records pay for themselves
    const uint32_t number = objects_.add(shape.kind == Kind::Vector ? vm::allocateVector(thread_, type, list.count)
                                                                    : allocateGrid(type, list.count, bounds));
    const vm::ArrayView array(objects_[number]);
    if (width == Width::Bit) {
      for (uint32_t i = 0; i < list.count; ++i) array.elements<bool>()[i] = list.bitAt(i);
    } else if (width < Width::Pointer) {
      std::memcpy(array.data(), list.start, bytes);
    } else if (list.count != 0) {
      unfilled_.push_back({{&shape}, number, list});
    }
    return number;
  }

  gc::Object* allocateGrid(types::Type& type, uint32_t count, const Target& bounds) {
    if (bounds.count != 2 * type.rank()) failData("the bounds of a {} are not of its rank", type.displayName());
    std::vector<int32_t> lowerBounds;
    std::vector<int32_t> lengths;
    uint64_t product = 1;
    for (size_t i = 0; i < type.rank(); ++i) {
      const auto lowerBound = static_cast<int32_t>(bounds.start[i]);
      const auto length = static_cast<int32_t>(bounds.start[i] >> encoding::pointer::kUpperShift);
      if (length < 0 || int64_t{lowerBound} + length - 1 > INT32_MAX) failData("an array's bounds are not valid");
      product = std::min<uint64_t>(product * length, UINT32_MAX);
      lowerBounds.push_back(lowerBound);
      lengths.push_back(length);
    }
    if (product != count) failData("an array's bounds do not match its {} elements", count);
    return vm::allocateArray(thread_, type, lengths, lowerBounds);
  }

  // The last is finished first. In a tree, the order in which they were met already has the innermost there.
  void sortUnfinished() {
    const std::vector<uint32_t> ranks = rankByReach(objects_.size(), edges_);
    std::stable_sort(unfinished_.begin(), unfinished_.end(), [&](const Unfinished& first, const Unfinished& second) {
      return ranks[first.self.holder] > ranks[second.self.holder];
    });
  }

  gc::Object* build(const Unfinished& step) {
    nesting_.checkKeys(*step.shape, objects_[step.items], step.comparer != 0);
    try {
      return vm::call<gc::Object*>(thread_, *step.shape->content.build, objects_[step.self.holder],
                                   objects_[step.items], objects_[step.comparer]);
    } catch (const vm::ManagedException& exception) {
      failData("a {} cannot be built from its items: {}", step.shape->name, exception.what());
    }
  }

  // The collection had to exist before its items did, so it takes over the fields of one that is built properly.
  void finish(const Unfinished& step) {
    if (step.shape->kind == Kind::Struct) return objects_.notify(*step.shape, kOnDeserialized, step.self);
    const Shape::Content& content = step.shape->content;
    gc::Object* built = build(step);
    gc::Object* collection = objects_[step.self.holder];
    if (built == collection) return;
    for (types::Field* field : content.fields) {
      vm::copyValue(thread_, field->type(), vm::addressOf(collection, *field), vm::addressOf(built, *field));
    }
  }

  void notifyListener(const Unfinished& step) {
    if (step.shape->onDeserialization == nullptr) return;
    types::Method& method = vm::resolveVirtual(thread_, objects_[step.self.holder], *step.shape->onDeserialization);
    vm::call(thread_, method, objects_[step.self.holder], nullptr);
  }

  vm::Thread& thread_;
  const encoding::Decoder& in_;
  References* references_;
  ConstructionCount constructions_ = 0;
  TypeTable table_;
  ObjectList objects_{thread_};
  ObjectsByWord known_;
  uint64_t unreadWords_;  // since objects may overlap in the input
  uint64_t allowance_;
  bool isInComparer_ = false;
  bool isShared_ = false;  // something other than a string has been met twice
  Recycled<Edge> edges_{thread_};
  NestingCheck nesting_{thread_};
  Recycled<Unfilled, 0> unfilled_{thread_};
  std::vector<Unfinished> unfinished_;
  std::vector<Unfinished> listeners_;
  std::vector<uint32_t> exceptions_;
};

}  // namespace

void readGraph(vm::Thread& thread, const Row& row, void* const* values, const encoding::Decoder& decoder, Pointer root,
               TypePolicy& policy, References* references) {
  const Target fields = decoder.structAt(root);
  if (row.isScalar()) {
    for (const Member& member : row.members()) fields.getField(member.slot, values[member.offset]);
    return;
  }
  GraphReader(thread, decoder, fields.pointer(row.typeTablePointer()), policy, references).read(row, fields, values);
}

}  // namespace cilbridge::remoting
