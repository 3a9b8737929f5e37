#pragma once

#include <atomic>
#include <memory>
#include <utility>

namespace cilbridge::vm {

// State that the folders above hang from a runtime, a thread or a piece of metadata: at most one object of each C++
// type, made on first use and destroyed with its owner, newest first. Look-up takes no lock.
class Extensions {
 public:
  Extensions() = default;
  Extensions(const Extensions&) = delete;
  Extensions& operator=(const Extensions&) = delete;
  ~Extensions() { clear(); }

  template <class T>
  T* find() const {
    Node* node = findNode(&Holder<T>::kKey);
    return node != nullptr ? &static_cast<Holder<T>*>(node)->value : nullptr;
  }

  // Threads that race may each construct a T from the arguments; all get the first, and the others are destroyed.
  template <class T, class... Arguments>
  T& get(Arguments&&... arguments) {
    if (T* found = find<T>()) return *found;
    auto made = std::make_unique<Holder<T>>(std::forward<Arguments>(arguments)...);
    return static_cast<Holder<T>&>(add(std::move(made))).value;
  }

  void clear();

 private:
  struct Node {
    explicit Node(const void* identity) : key(identity) {}
    virtual ~Node() = default;

    const void* key;
    Node* next = nullptr;
  };

  template <class T>
  struct Holder final : Node {
    static constexpr char kKey = 0;

    template <class... Arguments>
    explicit Holder(Arguments&&... arguments) : Node(&kKey), value(std::forward<Arguments>(arguments)...) {}

    T value;
  };

  Node* findNode(const void* key) const {
    Node* node = head_.load(std::memory_order_acquire);
    while (node != nullptr && node->key != key) node = node->next;
    return node;
  }
  Node& add(std::unique_ptr<Node> node);

  std::atomic<Node*> head_ = nullptr;
};

}  // namespace cilbridge::vm
