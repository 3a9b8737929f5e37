#include "runtime/vm/retention.h"

#include <algorithm>
#include <deque>
#include <unordered_map>

#include "gc/slots.h"
#include "metadata/error.h"
#include "runtime/vm/frame_cursor.h"
#include "runtime/vm/lifetimes.h"
#include "runtime/vm/mirrors.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime_state.h"
#include "runtime/vm/speculation.h"
#include "runtime/vm/thread_roots.h"

namespace cilbridge::vm {
namespace {

std::string_view keywordFor(const types::Type& type) {
  using enum metadata::ElementType;
  if (&type == &type.system().core(types::CoreType::Object)) return "object";
  if (&type == &type.system().core(types::CoreType::String)) return "string";
  switch (type.elementType()) {
    case Boolean: return "bool";
    case U1: return "byte";
    case I4: return "int";
    case I8: return "long";
    case R8: return "double";
    default: return {};
  }
}

// Much as C# spells it, with no namespace for the framework's types.
std::string readableName(types::Type& type) {
  if (const std::string_view keyword = keywordFor(type); !keyword.empty()) return std::string(keyword);
  if (type.isArray()) return readableName(*type.element()) + '[' + std::string(type.rank() - 1, ',') + ']';
  if (type.isTypeDesc()) return type.displayName();
  std::string name;
  for (types::Type* level = &type.definition(); level != nullptr; level = level->enclosingType()) {
    name.insert(0, std::string(level->name().substr(0, level->name().find('`'))) + (name.empty() ? "" : "."));
    const bool isQualified = !level->nameSpace().empty() && !level->module()->assembly().isFramework();
    if (isQualified) name.insert(0, std::string(level->nameSpace()) + '.');
  }
  std::string arguments;
  for (types::Type* argument : type.typeArguments())
    arguments += (arguments.empty() ? "" : ", ") + readableName(*argument);
  return arguments.empty() ? name : fmt::format("{}<{}>", name, arguments);
}

std::string readableName(types::Field& field) {
  return fmt::format("{}.{}", readableName(field.owner()), field.name());
}

// The field or element of `holder` that refers to `target`. Empty if the reference is a hidden one.
std::string selectorOf(gc::Object* holder, gc::Object* target) {
  const std::byte* found = nullptr;
  gc::forEachSlot(holder, *holder->shape, [&](gc::Slot slot) {
    if (found == nullptr && slot.load() == target) found = reinterpret_cast<const std::byte*>(slot.address());
  });
  if (found == nullptr) return {};
  types::Type& type = typeOf(holder);
  if (type.isArray()) {
    return fmt::format("[{}]", (found - (holder->start() + type.baseSize)) / holder->shape->componentSize());
  }
  const auto offset = static_cast<size_t>(found - holder->address() - types::object_layout::kData);
  types::Field* nearest = nullptr;  // the last to start at or before the slot, which may lie inside a struct
  for (types::Type* owner = &type; owner != nullptr; owner = owner->baseType()) {
    for (types::Field* field : owner->fields()) {
      if (field->isStatic() || field->offset() > offset) continue;
      if (nearest == nullptr || field->offset() > nearest->offset()) nearest = field;
    }
  }
  return nearest != nullptr ? fmt::format(".{}", nearest->name()) : "";
}

// What a delegate or a Type holds of a collectible context, which its own class does not tell. Otherwise empty.
std::string subjectOf(Thread& thread, gc::Object* holder) {
  RuntimeState& shared = thread.shared();
  types::Type& type = typeOf(holder);
  if (&type == &shared.types.core(types::CoreType::RuntimeType)) return readableName(typeOfMirror(thread, holder));
  if (type.parent != &shared.core.multicastDelegate) return {};
  for (const uint32_t offset : shared.core.delegateCodeOffsets) {
    const void* entry = *reinterpret_cast<const void* const*>(holder->address() + offset);
    types::Method* method = shared.code.methodOfEntry(entry);
    if (method != nullptr && method->loadContext().isCollectible()) return method->displayName();
  }
  return {};
}

// A breadth-first walk of the heap, with the world stopped.
class PathSearch final : private gc::RootVisitor {
 public:
  explicit PathSearch(RuntimeState& shared) : shared_(shared) {}

  // Of roots that are equally near, the first added wins.
  void addStatics() {
    for (types::LoadContext* context : shared_.types.contexts()) {
      const auto* state = static_cast<const ContextState*>(context->vmState.load());
      if (state == nullptr) continue;
      for (const auto& [holder, field] : state->staticHolders) {
        staticFields_.emplace(holder, field);
        if (!context->isCollectible()) addRoot({}, holder);
      }
      if (context->isNeededForever()) addRoot("a load context that is not collectible", state->anchor);
    }
  }

  void addThread(Thread& thread) {
    for (const ThreadStaticValue& value : thread.state().threadStaticRoots) {
      rootName_ = "thread static " + readableName(*value.field);
      reportValue(*this, value.address, value.pointerSlots);
    }
    forEachFrame(shared_.code, thread, [&](const FrameCursor& cursor) {
      rootName_ = fmt::format("a frame of {} on thread {}", cursor.code().method->displayName(), thread.managedId());
      reportFrame(*this, cursor);
      return true;
    });
    rootName_ = fmt::format("thread {}", thread.managedId());
    reportThread(*this, thread);
  }

  void addHandles() {
    for (const gc::Handle handle : shared_.heap.handles().all()) {
      const gc::HandleKind kind = gc::HandleTable::kind(handle);
      if (kind == gc::HandleKind::Dependent) dependents_.emplace(*handle, gc::HandleTable::dependent(handle));
      if (kind == gc::HandleKind::Strong || kind == gc::HandleKind::Pinned) addRoot("a GC handle", *handle);
    }
  }

  // From a root's object to the target. Empty if there is no path.
  std::vector<gc::Object*> find(gc::Object* target) {
    for (; !pending_.empty() && !holders_.contains(target); pending_.pop_front()) expand(pending_.front());
    std::vector<gc::Object*> path;
    for (gc::Object* at = holders_.contains(target) ? target : nullptr; at != nullptr; at = holders_.at(at)) {
      path.push_back(at);
    }
    std::reverse(path.begin(), path.end());
    return path;
  }

  const std::string& rootNameOf(gc::Object* object) const { return rootNames_.at(object); }
  types::Field* staticHeldIn(gc::Object* object) const {
    const auto found = staticFields_.find(object);
    return found != staticFields_.end() ? found->second : nullptr;
  }

 private:
  void visit(gc::Slot slot) override { addRoot(rootName_, slot.load()); }
  void visitPinned(gc::Slot slot) override { visit(slot); }
  void visitInterior(gc::InteriorSlot slot) override { addRoot(rootName_, shared_.heap.objectAround(slot.load())); }
  void visitPinnedInterior(gc::InteriorSlot slot) override { visitInterior(slot); }

  void addRoot(const std::string& name, gc::Object* object) {
    if (reach(object, nullptr)) rootNames_.emplace(object, name);
  }

  bool reach(gc::Object* object, gc::Object* holder) {
    const bool isNew = shared_.heap.contains(object) && holders_.emplace(object, holder).second;
    if (isNew) pending_.push_back(object);
    return isNew;
  }

  void expand(gc::Object* holder) {
    gc::forEachSlot(holder, *holder->shape, [&](gc::Slot slot) { reach(slot.load(), holder); });
    std::vector<gc::Object*> hidden;
    if ((holder->shape->flags & gc::HiddenReferences::kShapeFlag) != 0) shared_.unloader.listTargets(holder, hidden);
    for (gc::Object* target : hidden) reach(target, holder);
    const auto [first, last] = dependents_.equal_range(holder);
    for (auto pair = first; pair != last; ++pair) reach(pair->second, holder);
  }

  RuntimeState& shared_;
  std::string rootName_;
  std::unordered_map<gc::Object*, std::string> rootNames_;
  std::unordered_map<gc::Object*, types::Field*> staticFields_;
  std::unordered_multimap<gc::Object*, gc::Object*> dependents_;
  std::unordered_map<gc::Object*, gc::Object*> holders_;  // null for a root's object
  std::deque<gc::Object*> pending_;
};

struct PathLink {
  types::Type* type;
  types::Field* staticField;
  std::string selector;
};

std::string describeLinks(const CoreMembers& core, std::string text, std::span<const PathLink> links) {
  for (size_t i = 0; i < links.size(); ++i) {
    const PathLink& link = links[i];
    if (!text.empty()) text += " -> ";
    if (link.staticField != nullptr) {
      text += "static " + readableName(*link.staticField);
    } else if (link.type == &core.anchor) {
      text += "another load context";
    } else if (link.type == &core.traceVector) {
      text += "a stack trace";
    } else {
      const bool isList = link.selector == "._items" && i + 1 < links.size() && links[i + 1].type->isArray();
      text += readableName(*link.type) + (isList ? links[++i].selector : link.selector);
    }
  }
  return text;
}

std::optional<std::string> stopAndDescribe(Thread& thread, gc::Handle weak) {
  RuntimeState& shared = thread.shared();
  const World::Stop stop(shared.world, thread);
  gc::Object* target = gc::HandleTable::get(weak);
  if (target == nullptr) return std::nullopt;

  std::deque<BorrowedBuffer> buffers;
  for (Thread* stopped : stop.threads()) buffers.emplace_back(*stopped);
  PathSearch search(shared);
  search.addStatics();
  for (Thread* stopped : stop.threads()) search.addThread(*stopped);
  search.addHandles();
  const std::vector<gc::Object*> path = search.find(target);
  if (path.empty()) return "an object that is waiting for its finalizer, or that has only just been let go";

  const bool isHeldByContext = path.size() >= 2 && &typeOf(path[path.size() - 2]) == &shared.core.anchor;
  std::vector<PathLink> links;
  for (size_t i = 0; i < path.size() - (isHeldByContext ? 2 : 0); ++i) {
    links.push_back(
        {&typeOf(path[i]), search.staticHeldIn(path[i]), i + 1 < path.size() ? selectorOf(path[i], path[i + 1]) : ""});
  }
  if (isHeldByContext && !links.empty()) {
    if (const std::string subject = subjectOf(thread, path[links.size() - 1]); !subject.empty()) {
      links.back().selector = " for " + subject;
    }
  }
  return describeLinks(shared.core, search.rootNameOf(path.front()), links);
}

}  // namespace

std::optional<std::string> describePathTo(Thread& thread, gc::Handle weak) {
  // No binding callback may run while the world is stopped.
  return speculate(thread, [&] { return stopAndDescribe(thread, weak); });
}

}  // namespace cilbridge::vm
