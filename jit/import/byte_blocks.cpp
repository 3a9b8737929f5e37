#include "jit/import/byte_blocks.h"

#include <cstring>

#include "jit/import/merge.h"
#include "jit/import/native_calls.h"

namespace cilbridge::jit {

namespace {

constexpr int64_t kLargestInlineBlock = 128;

// Stored code can name only the runtime's own functions.
void moveMemory(void* to, const void* from, size_t size) { std::memmove(to, from, size); }
void setMemory(void* to, int byte, size_t size) { std::memset(to, byte, size); }

// A fault inside the C library would not become an exception.
void checkBlockPointers(Context& context, Value* size, std::initializer_list<Value*> pointers) {
  Merge merge(context);
  merge.arriveIf(context.builder.isZero(size));
  for (Value* pointer : pointers) context.builder.nullCheck(pointer);
  merge.arrive();
  merge.join();
}

bool isSmallBlock(const Value* size) {
  return size->isNumber() && size->constant > 0 && size->constant <= kLargestInlineBlock;
}

}  // namespace

void copyBytes(Context& context, Value* to, Value* from, Value* size) {
  if (isSmallBlock(size)) return context.builder.copyBlock(to, from, size->constant);
  checkBlockPointers(context, size, {to, from});
  callLeaf(context, moveMemory, Kind::Void, {to, from, context.builder.widen(size, true)});
}

void fillBytes(Context& context, Value* to, Value* byte, Value* size) {
  if (isSmallBlock(size) && byte->isNumber(0)) return context.builder.zeroBlock(to, size->constant);
  checkBlockPointers(context, size, {to});
  callLeaf(context, setMemory, Kind::Void, {to, byte, context.builder.widen(size, true)});
}

}  // namespace cilbridge::jit
