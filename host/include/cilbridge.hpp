// The C++20 API of cilbridge, over the C one. docs/embedding.md is its manual, and cilbridge/objects.hpp declares the
// classes. Failures throw cilbridge::Error.
#pragma once

#include "cilbridge/calls.hpp"
#include "cilbridge/objects.hpp"
#include "cilbridge/value.hpp"
