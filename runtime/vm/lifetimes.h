#pragma once

// Collectible load contexts. Each has an anchor: a System.Reflection.LoaderAllocator that never moves, and that the
// collector reaches from the context's instances, mirrors, frames, delegates and stack traces, and from the anchors of
// the contexts that depend on it. The full collection that finds the anchor dead frees all that the context owns.
//
// C++ that uses a context's metadata across a safepoint, with none of those at hand, roots the anchor.

#include <cstddef>
#include <string>
#include <string_view>

#include "gc/handles.h"
#include "runtime/types/type_system.h"

namespace cilbridge::vm {

class Thread;

// May collect. Nothing holds the result yet: root its anchor before the next safepoint.
types::LoadContext& makeCollectibleContext(Thread& thread, std::string name);
gc::Object* anchorOf(const types::LoadContext& context);  // null for a permanent one

// Counts native memory of a collectible context towards the next full collection.
void addWeight(Thread& thread, types::LoadContext& context, size_t bytes);

gc::Handle freeWith(Thread& thread, types::LoadContext& context, gc::Handle handle);  // returns it
// A handle that is freed with the context. A strong one does not keep the context alive, and cannot be set again.
gc::Handle makeHandleIn(Thread& thread, types::LoadContext& context, gc::HandleKind kind, gc::Object* target);

// The interned string, which never moves and stays at least as long as `user`.
gc::Object* internLiteral(Thread& thread, types::LoadContext& user, std::u16string_view text);

}  // namespace cilbridge::vm
