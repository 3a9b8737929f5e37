#include "interop/remoting/serialization/object_list.h"

#include "runtime/vm/calls.h"
#include "runtime/vm/objects.h"

namespace cilbridge::remoting {

Place ObjectList::elementsOf(uint32_t array) const {
  gc::Object* object = (*this)[array];
  return {array, static_cast<size_t>(vm::ArrayView(object).data() - object->address())};
}

void ObjectList::notify(const Shape& shape, Callback callback, Place self) const {
  for (types::Method* method : shape.callbacks[callback]) {
    std::array<uintptr_t, 2> context{};  // default(StreamingContext)
    void* argument = context.data();
    vm::invoke(thread_, *method, addressOf(self), &argument, nullptr);
  }
}

void ObjectList::report(gc::RootVisitor& visitor) {
  for (gc::Object*& object : objects_) visitor.visit(gc::Slot(&object));
}

}  // namespace cilbridge::remoting
