#include "interop/remoting/proxies/session.h"

#include <algorithm>

#include "interop/remoting/proxies/proxy_class.h"
#include "interop/remoting/proxies/served_object.h"
#include "interop/remoting/serialization/library.h"
#include "runtime/vm/calls.h"
#include "runtime/vm/dispatch.h"
#include "runtime/vm/lifetimes.h"
#include "runtime/vm/objects.h"

namespace cilbridge::remoting {
namespace {

// A delegate is known by what it calls, since `-=` makes a new one to remove.
struct Callee {
  static std::optional<Callee> of(gc::Object* object) {
    if (!vm::typeOf(object).isDelegate() || vm::getReference(object, "_invocationList") != nullptr) return std::nullopt;
    gc::Object* target = vm::getReference(object, "_target");
    return Callee{&vm::typeOf(object), target != object ? target : nullptr,
                  vm::fieldOf<uintptr_t>(object, "_methodPtr"), vm::fieldOf<uintptr_t>(object, "_methodPtrAux")};
  }
  bool operator==(const Callee&) const = default;

  types::Type* type;
  gc::Object* target;
  uintptr_t code;
  uintptr_t auxiliaryCode;
};

bool isSameExport(gc::Object* first, gc::Object* second) {
  if (first == second) return true;
  const std::optional<Callee> callee = Callee::of(first);
  return callee && callee == Callee::of(second);
}

gc::Object* adaptStream(vm::Thread& thread, gc::Object* object, types::Type& stream, std::string_view direction) {
  const vm::Root kept(thread, object);
  types::Method& adapt = libraryMethod(libraryType(thread, "Streams`1", stream.typeArguments()), direction);
  return vm::call<gc::Object*>(thread, adapt, kept);
}

// The capabilities of one message, going out or coming in.
class MessageReferences final : public References {
 public:
  explicit MessageReferences(Session& session, const rpc::Received* received = nullptr)
      : session_(session), received_(received) {}

  ConstructionCount& constructions() override { return session_.constructions(); }
  Audience audience() const override { return session_.audience(); }
  void noteWritten(const Shape& shape) override { session_.noteWritten(shape); }
  types::Type* contractOf(vm::Thread& thread, gc::Object* object) override {
    return session_.contractOf(thread, object);
  }

  uint32_t send(vm::Thread& thread, gc::Object* object, types::Type& contract) override {
    sent.push_back(session_.send(thread, object, contract));
    return static_cast<uint32_t>(sent.size() - 1);
  }

  gc::Object* receive(vm::Thread& thread, uint32_t index, types::Type& contract) override {
    return session_.receive(thread, received_->capability(index), contract);
  }

  std::optional<uint32_t> borrow(vm::Thread& thread, gc::Object* array, size_t bytes) override {
    constexpr size_t kMaxBorrowed = 64;  // a message has only so many segments
    if (borrowing == Borrowing::No || borrowed.size() == kMaxBorrowed) return std::nullopt;
    borrowed.push_back({{vm::ArrayView(array).data(), bytes},
                        std::make_shared<ObjectHandle>(thread.runtime(), array, gc::HandleKind::Pinned)});
    return encoding::kContentSegment + borrowed.size();
  }

  Borrowing borrowing = Borrowing::No;
  std::vector<rpc::Capability> sent;
  std::vector<rpc::Borrowed> borrowed;

 private:
  Session& session_;
  const rpc::Received* received_;
};

}  // namespace

Terms::Terms(types::TypeList roots, types::TypeList registered)
    : contracts(roots.begin(), roots.end()), policy(roots, registered) {
  contracts.insert(contracts.end(), registered.begin(), registered.end());
}

gc::Object* Terms::holdTypes(vm::Thread& thread, gc::HandleKind kind) {
  const auto anchorOf = [](types::Type* type) { return vm::anchorOf(type->loadContext()); };
  if (std::none_of(contracts.begin(), contracts.end(), anchorOf)) return nullptr;
  types::Type& objectArray = thread.types().core(types::CoreType::Object).vectorType();
  gc::Object* anchors = vm::allocateVector(thread, objectArray, static_cast<int64_t>(contracts.size()));
  for (size_t i = 0; i < contracts.size(); ++i) vm::ArrayView(anchors).set(thread, i, anchorOf(contracts[i]));
  holder.emplace(thread.runtime(), anchors, kind);
  return anchors;
}

ProxyState::ProxyState(std::shared_ptr<Session> session, std::shared_ptr<rpc::Import> import, const Contract& contract)
    : session(std::move(session)),
      import(std::move(import)),
      contract(contract),
      timeout(this->session->terms().timeout) {}

ProxyState::~ProxyState() {
  const std::lock_guard lock(session->mutex_);
  const auto [first, last] = session->proxies_.equal_range(import.get());
  const auto entry = std::find_if(first, last, [this](const auto& each) { return each.second == this; });
  if (entry != last) session->proxies_.erase(entry);
}

void Session::noteWritten(const Shape& shape) {
  const std::lock_guard lock(mutex_);
  std::optional<ObjectHandle>& known = written_[&shape];
  gc::Object* anchor = vm::anchorOf(shape.type->loadContext());
  if (anchor == nullptr) {
    known.reset();
  } else if (!known || known->get() != anchor) {  // an unloaded shape may have had this address
    known.emplace(runtime_, anchor, gc::HandleKind::Weak);
  }
}

std::vector<const Shape*> Session::written(ObjectList& anchors) {
  const std::lock_guard lock(mutex_);
  std::erase_if(written_, [](const auto& entry) { return entry.second && entry.second->get() == nullptr; });
  std::vector<const Shape*> shapes;
  for (const auto& [shape, anchor] : written_) {
    shapes.push_back(shape);
    if (anchor) anchors.add(anchor->get());
  }
  return shapes;
}

int32_t Session::exportHashOf(vm::Thread& thread, gc::Object* object) {
  const std::optional<Callee> callee = Callee::of(object);
  if (!callee) return vm::identityHashOf(thread, object);
  const auto code = static_cast<int32_t>(callee->code ^ callee->auxiliaryCode);
  return callee->target != nullptr ? code ^ vm::identityHashOf(thread, callee->target) : code;
}

// Null too for one that is being destroyed, which waits for the lock to leave the table.
std::shared_ptr<ServedObject> Session::findServed(gc::Object* object, int32_t hash) const {
  const auto [first, last] = served_.equal_range(hash);
  for (auto entry = first; entry != last; ++entry) {
    if (!isSameExport(entry->second->object(), object)) continue;
    if (auto served = entry->second->weak_from_this().lock()) return served;
  }
  return nullptr;
}

std::shared_ptr<ServedObject> Session::serve(std::shared_ptr<ObjectHandle> object, int32_t hash,
                                             std::vector<const Contract*> contracts) {
  auto served = std::make_shared<ServedObject>(shared_from_this(), std::move(object), hash, std::move(contracts));
  const std::lock_guard lock(mutex_);
  served_.emplace(hash, served.get());
  return served;
}

rpc::Capability Session::send(vm::Thread& thread, gc::Object* object, types::Type& contract) {
  vm::Root kept(thread, object);
  types::Type& wireContract = wireContractOf(thread, contract);
  if (&wireContract != &contract) kept.set(adaptStream(thread, kept, contract, "Export"));
  if (const ProxyState* state = proxyStateOf(thread, kept); state != nullptr && state->session.get() == this) {
    return {.remote = state->import};
  }
  const Contract& granted = Contract::of(thread, wireContract);
  const bool isCursor = vm::isInstanceOf(thread, kept, *Library::of(thread).cursor);
  const int32_t hash = exportHashOf(thread, kept);

  std::shared_ptr<ServedObject> served;  // ends after the lock does
  const std::lock_guard lock(mutex_);
  served = findServed(kept, hash);
  if (!served) {
    served = std::make_shared<ServedObject>(shared_from_this(), std::make_shared<ObjectHandle>(runtime_, kept), hash,
                                            std::vector<const Contract*>{});
    served->isCursor_ = isCursor;
    if (gc::Object* holder = terms_->typeHolder()) served->typeHolder_.emplace(runtime_, holder);
    served_.emplace(hash, served.get());
  }
  if (std::count(served->contracts_.begin(), served->contracts_.end(), &granted) == 0)
    served->contracts_.push_back(&granted);
  return {.local = served};
}

types::Type* Session::contractOf(vm::Thread& thread, gc::Object* object) {
  const vm::Root kept(thread, object);
  if (const ProxyState* state = proxyStateOf(thread, kept)) return &state->contract.type();
  const int32_t hash = exportHashOf(thread, kept);
  std::shared_ptr<ServedObject> served;
  const std::lock_guard lock(mutex_);
  served = findServed(kept, hash);
  return served ? &served->contracts_.front()->type() : nullptr;
}

gc::Object* Session::findProxy(const rpc::Import& import, const types::Type& contract) const {
  gc::Object* found = nullptr;
  const auto [first, last] = proxies_.equal_range(&import);
  for (auto entry = first; entry != last; ++entry) {
    const ProxyState& state = *entry->second;
    gc::Object* proxy = state.proxy ? state.proxy->get() : nullptr;
    if (proxy != nullptr && &state.contract.type() == &contract) return proxy;
    if (proxy != nullptr && state.contract.includes(contract)) found = proxy;
  }
  return found;
}

gc::Object* Session::receive(vm::Thread& thread, const rpc::Capability& capability, types::Type& contract) {
  if (types::Type& wireContract = wireContractOf(thread, contract); &wireContract != &contract) {
    const vm::Root stream(thread, receive(thread, capability, wireContract));
    if (!vm::isInstanceOf(thread, stream, wireContract)) encoding::failData("expected a stream");
    return adaptStream(thread, stream, contract, "Import");
  }
  if (capability.local) {
    const auto* served = dynamic_cast<const ServedObject*>(capability.local.get());
    if (served == nullptr) encoding::failData("a capability is not an object");
    return served->object();
  }
  {
    const std::lock_guard lock(mutex_);
    if (gc::Object* known = findProxy(*capability.remote, contract)) return known;
  }
  const auto state =
      std::make_shared<ProxyState>(shared_from_this(), capability.remote, Contract::of(thread, contract));
  gc::Object* proxy = makeProxy(thread, state);
  const std::lock_guard lock(mutex_);
  if (gc::Object* known = findProxy(*capability.remote, contract)) return known;  // another thread was quicker
  proxies_.emplace(capability.remote.get(), state.get());
  return proxy;
}

rpc::Payload writePayload(vm::Thread& thread, Session& session, const Row& row, void* const* values,
                          Borrowing borrowing) {
  if (row.members().empty()) return {};
  MessageReferences references(session);
  references.borrowing = borrowing;
  encoding::Words words = writeGraph(thread, row, values, rpc::Limits().messageBytes, &references);
  return {std::move(words), std::move(references.sent), std::move(references.borrowed)};
}

void readPayload(vm::Thread& thread, Session& session, const Row& row, void* const* values,
                 const rpc::Received& received) {
  if (row.members().empty()) return;
  MessageReferences references(session, &received);
  readGraph(thread, row, values, received.decoder(), received.content, session.terms().policy, &references);
}

}  // namespace cilbridge::remoting
