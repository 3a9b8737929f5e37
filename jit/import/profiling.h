#pragma once

// Recording a Profile in quick code, and consulting it for optimized code. All concern the frame's current place.

#include <vector>

#include "jit/import/frame.h"

namespace cilbridge::jit {

enum class Heat : uint8_t { Unknown, Cold, Warm, Hot };

void countBlock(Frame& frame);
Heat heatOf(const Frame& frame);
size_t sizeThatRuns(const Frame& frame);  // in bytes of IL, of the whole method less its cold blocks

void sampleReceiver(Frame& frame, Value* object);
void sampleTarget(Frame& frame, Value* code);

// The most frequent first, and only those that are worth a guard.
std::vector<types::Type*> likelyReceivers(const Frame& frame);
std::vector<types::Method*> likelyTargets(const Frame& frame);

}  // namespace cilbridge::jit
