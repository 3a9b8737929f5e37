// Random programs run against the heap and against a plain graph, which must agree after every collection.

#include <gtest/gtest.h>

#include <array>
#include <cstring>
#include <random>
#include <vector>

#include "world.h"

namespace cilbridge::gc::testing {
namespace {

using Id = size_t;  // 0 is null

struct ModelObject {
  const Shape* shape = nullptr;
  uint32_t length = 0;
  std::vector<Id> edges;
  Object* address = nullptr;  // null if the program has not seen it since the last collection
  Object* fixedAddress = nullptr;
  bool isArmed = false;
};

struct ModelRoot {
  std::byte* value = nullptr;
  Id id = 0;
  size_t offset = 0;
  bool isInterior = false;
  bool isPinned = false;
};

struct ModelHandle {
  Handle handle = nullptr;
  HandleKind kind = HandleKind::Weak;
  Id target = 0;
  Id dependent = 0;
};

size_t edgeCount(const Shape& shape, uint32_t length) {
  return shape.containsReferences() ? shape.referenceMap[0] * (shape.hasComponentSize() ? length : 1) : 0;
}

Slot edgeSlot(Object* object, size_t edge) {
  const Shape& shape = *object->shape;
  if (!shape.hasComponentSize()) return field(object, edge);
  const size_t perElement = shape.referenceMap[0];
  return Slot::at(object->start() + shape.baseSize + edge / perElement * shape.componentSize() +
                  shape.referenceMap[1 + edge % perElement]);
}

// The bytes of an object without references, after its length.
std::string_view payload(Object* object) {
  constexpr size_t kSkipped = 20;
  return {reinterpret_cast<char*>(object->start()) + kSkipped, object->size() - kSkipped};
}

class Program final : public RootSource {
 public:
  Program(unsigned seed, const HeapOptions& options) : heap_(options), random_(seed) {
    for (AllocationBuffer& buffer : buffers_) heap_.attach(buffer);
  }

  void run(int steps) {
    for (int i = 0; i < steps && !::testing::Test::HasFailure(); ++i) step();
    collect(CollectionKind::Exhaustive);
  }

  [[nodiscard]] int cycles() const { return cycles_; }

  void enumerateRoots(RootVisitor& visitor) override {
    for (int repeat = 0; repeat < 2; ++repeat) {
      for (ModelRoot& root : roots_) {
        if (root.isInterior) {
          const auto slot = InteriorSlot::at(&root.value);
          root.isPinned ? visitor.visitPinnedInterior(slot) : visitor.visitInterior(slot);
        } else {
          root.isPinned ? visitor.visitPinned(Slot::at(&root.value)) : visitor.visit(Slot::at(&root.value));
        }
      }
    }
  }

 private:
  size_t below(size_t bound) { return random_() % bound; }
  bool oneIn(size_t count) { return below(count) == 0; }
  Id anyObject() { return known_.empty() || oneIn(20) ? 0 : known_[below(known_.size())]; }
  Object* at(Id id) { return objects_[id].address; }

  void step() {
    const size_t choice = below(1000);
    if (choice < 500) {
      const Id id = allocate();
      if (!oneIn(3)) link(anyObject(), id);
    } else if (choice < 850) {
      link(anyObject(), anyObject());
    } else if (choice < 880) {
      shiftElements(anyObject());
    } else if (choice < 920) {
      setRoot(roots_[below(roots_.size())], anyObject());
    } else if (choice < 960) {
      changeHandle(handles_[below(handles_.size())]);
    } else if (choice < 990) {
      changeFinalizer(anyObject());
    } else if (choice < 998) {
      AllocationBuffer& buffer = buffers_[below(buffers_.size())];
      heap_.detach(buffer);
      heap_.attach(buffer);
    } else {
      collect(!oneIn(4) ? CollectionKind::Minor : oneIn(4) ? CollectionKind::Exhaustive : CollectionKind::Full);
    }
  }

  Id allocate() {
    constexpr std::array kShapes = {&kLeaf, &kNode, &kNode, &kBytes, &kString, &kReferences, &kEntries};
    const Shape& shape = *kShapes[below(kShapes.size())];
    const size_t bytes = below(oneIn(300) ? 200'000 : oneIn(30) ? 34'000 : 300);
    const auto length = static_cast<uint32_t>(shape.hasComponentSize() ? bytes / shape.componentSize() : 0);
    const Placement placement = oneIn(15) ? Placement::Pinned : Placement::Movable;
    AllocationBuffer& buffer = buffers_[below(buffers_.size())];
    Object* object = placement == Placement::Movable ? buffer.tryAllocate(shape, length) : nullptr;
    while (object == nullptr) {
      const Allocation result = heap_.allocate(buffer, shape, length, placement);
      if (result.isOutOfMemory()) throw std::bad_alloc();
      if (result.collection) collect(result.collection->kind);
      object = result.object;
    }
    EXPECT_EQ(object->header(), 0U);
    EXPECT_EQ(payload(object).find_first_not_of('\0'), std::string_view::npos);

    const Id id = objects_.size();
    object->header() = id;
    if (!shape.containsReferences()) {
      std::memset(const_cast<char*>(payload(object).data()), static_cast<char>(id), payload(object).size());
    }
    objects_.push_back({&shape, length, std::vector<Id>(edgeCount(shape, length)), object,
                        placement == Placement::Pinned ? object : nullptr});
    known_.push_back(id);
    return id;
  }

  void link(Id from, Id to) {
    std::vector<Id>& edges = objects_[from].edges;
    if (edges.empty()) return;
    const size_t edge = below(edges.size());
    edges[edge] = to;
    heap_.cardTable().store(edgeSlot(at(from), edge), at(to));
  }

  void shiftElements(Id id) {
    std::vector<Id>& edges = objects_[id].edges;
    if (objects_[id].shape != &kReferences || edges.empty()) return;
    const size_t from = below(edges.size());
    const size_t to = below(edges.size());
    const size_t bytes = below(edges.size() - std::max(from, to) + 1) * kWordSize;
    std::memmove(&edges[to], &edges[from], bytes);
    heap_.cardTable().move(element(at(id), to).address(), element(at(id), from).address(), bytes);
  }

  void setRoot(ModelRoot& root, Id id) {
    root = {.id = id, .isInterior = oneIn(2), .isPinned = oneIn(8)};
    if (id == 0) return;
    const size_t pastEnd = at(id)->size() - kHeaderSize;
    if (root.isInterior) root.offset = oneIn(3) ? pastEnd : below(pastEnd);
    root.value = at(id)->address() + root.offset;
  }

  void changeHandle(ModelHandle& model) {
    HandleTable& table = heap_.handles();
    const Id id = anyObject();
    if (model.handle == nullptr || oneIn(2)) {
      if (model.handle != nullptr) table.free(model.handle);
      model = {.kind = static_cast<HandleKind>(below(5))};
      model.handle = table.allocate(model.kind, at(id));
    } else if (oneIn(2)) {
      table.set(model.handle, at(id));
    } else {
      EXPECT_EQ(table.compareExchange(model.handle, at(id), at(model.target)), at(model.target));
    }
    model.target = id;
    if (model.kind != HandleKind::Dependent) return;
    model.dependent = anyObject();
    table.setDependent(model.handle, at(model.dependent));
  }

  void changeFinalizer(Id id) {
    if (id == 0) return;
    const bool wasArmed = std::exchange(objects_[id].isArmed, !oneIn(3));
    if (wasArmed && objects_[id].isArmed) return;  // a second registration would finalize it twice
    objects_[id].isArmed ? heap_.registerFinalizer(at(id)) : heap_.suppressFinalizer(at(id));
  }

  std::vector<bool> reachable(bool throughFinalizers) {
    std::vector<bool> live(objects_.size());
    std::vector<Id> pending;
    for (const ModelRoot& root : roots_) pending.push_back(root.id);
    for (const ModelHandle& model : handles_) {
      if (model.kind == HandleKind::Strong || model.kind == HandleKind::Pinned) pending.push_back(model.target);
    }
    for (Id id = 1; throughFinalizers && id < objects_.size(); ++id) {
      if (objects_[id].isArmed) pending.push_back(id);
    }
    while (!pending.empty()) {
      const Id id = pending.back();
      pending.pop_back();
      if (id == 0 || live[id]) continue;
      live[id] = true;
      pending.insert(pending.end(), objects_[id].edges.begin(), objects_[id].edges.end());
      for (const ModelHandle& model : handles_) {
        if (model.target == id) pending.push_back(model.dependent);
      }
    }
    return live;
  }

  // Compares the graph below an object with the model's, and learns the new addresses.
  void compare(Id firstId, Object* firstObject) {
    std::vector<std::pair<Id, Object*>> pending = {{firstId, firstObject}};
    while (!pending.empty()) {
      const auto [id, object] = pending.back();
      pending.pop_back();
      ModelObject& model = objects_[id];
      if (id == 0 || model.address != nullptr) {
        ASSERT_EQ(object, model.address) << "object " << id;
        continue;
      }
      ASSERT_NE(object, nullptr) << "object " << id;
      ASSERT_EQ(object->header(), id);
      ASSERT_EQ(object->shape, model.shape);
      ASSERT_EQ(object->size(), model.shape->sizeFor(model.length));
      ASSERT_TRUE(model.fixedAddress == nullptr || model.fixedAddress == object) << "object " << id << " moved";
      ASSERT_TRUE(model.shape->containsReferences() ||
                  payload(object).find_first_not_of(static_cast<char>(id)) == std::string_view::npos);
      model.address = object;
      known_.push_back(id);
      for (size_t i = 0; i < model.edges.size(); ++i) pending.emplace_back(model.edges[i], edgeSlot(object, i).load());
    }
  }

  // A minor collection may keep what is dead; a full one may not.
  void compareHandle(ModelHandle& model, bool isLive, bool isExact) {
    Object* target = HandleTable::get(model.handle);
    if (!isLive && (isExact || target == nullptr)) model.target = model.dependent = 0;
    compare(model.target, target);
    compare(model.dependent, HandleTable::dependent(model.handle));
  }

  void runFinalizers(const std::vector<bool>& strong, bool isExact) {
    while (Object* object = heap_.takeFinalizable()) {
      const Id id = object->header();
      ASSERT_TRUE(objects_[id].isArmed && !strong[id]) << "object " << id;
      objects_[id].isArmed = false;
      compare(id, object);
    }
    for (Id id = 1; isExact && id < objects_.size(); ++id) ASSERT_TRUE(!objects_[id].isArmed || strong[id]) << id;
  }

  std::vector<std::pair<Id, Object*>> pinnedNow() {
    std::vector<std::pair<Id, Object*>> pins;
    for (const ModelRoot& root : roots_) {
      if (root.isPinned) pins.emplace_back(root.id, at(root.id));
    }
    for (const ModelHandle& model : handles_) {
      if (model.kind == HandleKind::Pinned) pins.emplace_back(model.target, at(model.target));
    }
    return pins;
  }

  void collect(CollectionKind kind) {
    const std::vector<bool> strong = reachable(false);
    const std::vector<bool> kept = reachable(true);
    const auto pins = pinnedNow();
    heap_.collect(kind, *this);
    const bool isExact = kind != CollectionKind::Minor;
    if (!isExact && heap_.statistics().last.generation == kMaxGeneration) ++cycles_;

    for (const Id id : known_) objects_[id].address = nullptr;
    known_.clear();
    for (const ModelRoot& root : roots_) compare(root.id, reinterpret_cast<Object*>(root.value - root.offset));
    for (ModelHandle& model : handles_) {
      const bool isLive = (model.kind == HandleKind::Weak || !isExact ? strong : kept)[model.target];
      if (model.handle != nullptr) compareHandle(model, isLive, isExact);
    }
    runFinalizers(strong, isExact);
    for (const auto& pin : pins) EXPECT_EQ(at(pin.first), pin.second);

    size_t bytes = 0;
    for (Id id = 1; id < objects_.size(); ++id)
      bytes += kept[id] ? objects_[id].shape->sizeFor(objects_[id].length) : 0;
    const size_t counted = heap_.statistics().liveBytes;
    EXPECT_TRUE(isExact ? counted == bytes : counted >= bytes) << counted << " against " << bytes;
  }

  std::array<AllocationBuffer, 3> buffers_;
  Heap heap_;
  std::mt19937 random_;
  int cycles_ = 0;
  std::vector<ModelObject> objects_{1};
  std::vector<Id> known_;
  std::array<ModelRoot, 100> roots_;
  std::array<ModelHandle, 60> handles_;
};

// Returns how many marking cycles were completed.
int runPrograms(const HeapOptions& options) {
  int cycles = 0;
  for (unsigned seed = 1; seed <= 3; ++seed) {
    SCOPED_TRACE(seed);
    Program program(seed, options);
    program.run(30'000);
    cycles += program.cycles();
  }
  return cycles;
}

TEST(RandomPrograms, AgreeWithTheModel) { runPrograms({.verify = true}); }
TEST(RandomPrograms, AgreeWithTheModelWhenOnlyRootsIndexYoungBlocks) { runPrograms({}); }
TEST(RandomPrograms, AgreeWithTheModelInATinyNurseryWhileAThreadMarks) {
  EXPECT_GT(runPrograms({.nurseryBytes = 1, .verify = true}), 0);
}
TEST(RandomPrograms, AgreeWithTheModelNearTheLimit) { runPrograms({.limitBytes = 10 * kMegabyte, .verify = true}); }
TEST(RandomPrograms, AgreeWithTheModelUnderStress) { EXPECT_GT(runPrograms({.stress = true, .verify = true}), 0); }

}  // namespace
}  // namespace cilbridge::gc::testing
