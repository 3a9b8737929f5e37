#include "runtime/vm/extensions.h"

namespace cilbridge::vm {

Extensions::Node& Extensions::add(std::unique_ptr<Node> node) {
  node->next = head_.load(std::memory_order_acquire);
  do {
    if (Node* first = findNode(node->key)) return *first;
  } while (!head_.compare_exchange_weak(node->next, node.get(), std::memory_order_acq_rel));
  return *node.release();
}

void Extensions::clear() {
  while (Node* newest = head_.load(std::memory_order_acquire)) {
    head_.store(newest->next, std::memory_order_release);
    delete newest;
  }
}

}  // namespace cilbridge::vm
