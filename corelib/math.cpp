// Math and MathF go straight to libm, which neither throws nor needs the thread.

#include <cmath>

#include "corelib/subjects.h"

namespace cilbridge::corelib {
namespace {

template <class Shape>
void addLibm(EntryPoints& entries, std::string_view method, Shape* function) {
  entries.fcall(method, reinterpret_cast<const void*>(function));
}

}  // namespace

void addMath(EntryPoints& entries) {
  addLibm<double(double)>(entries, "System.Math::Acos", ::acos);
  addLibm<double(double)>(entries, "System.Math::Acosh", ::acosh);
  addLibm<double(double)>(entries, "System.Math::Asin", ::asin);
  addLibm<double(double)>(entries, "System.Math::Asinh", ::asinh);
  addLibm<double(double)>(entries, "System.Math::Atan", ::atan);
  addLibm<double(double)>(entries, "System.Math::Atanh", ::atanh);
  addLibm<double(double)>(entries, "System.Math::Cbrt", ::cbrt);
  addLibm<double(double)>(entries, "System.Math::Ceiling", ::ceil);
  addLibm<double(double)>(entries, "System.Math::Cos", ::cos);
  addLibm<double(double)>(entries, "System.Math::Cosh", ::cosh);
  addLibm<double(double)>(entries, "System.Math::Exp", ::exp);
  addLibm<double(double)>(entries, "System.Math::Floor", ::floor);
  addLibm<double(double)>(entries, "System.Math::Log", ::log);
  addLibm<double(double)>(entries, "System.Math::Log10", ::log10);
  addLibm<double(double)>(entries, "System.Math::Log2", ::log2);
  addLibm<double(double)>(entries, "System.Math::Sin", ::sin);
  addLibm<double(double)>(entries, "System.Math::Sinh", ::sinh);
  addLibm<double(double)>(entries, "System.Math::Sqrt", ::sqrt);
  addLibm<double(double)>(entries, "System.Math::Tan", ::tan);
  addLibm<double(double)>(entries, "System.Math::Tanh", ::tanh);
  addLibm<double(double, double)>(entries, "System.Math::Atan2", ::atan2);
  addLibm<double(double, double)>(entries, "System.Math::Pow", ::pow);
  addLibm<double(double, double, double)>(entries, "System.Math::FusedMultiplyAdd", ::fma);
  addLibm<double(double, double*)>(entries, "System.Math::ModF", ::modf);
  addLibm<void(double, double*, double*)>(entries, "System.Math::SinCos", ::sincos);

  addLibm<float(float)>(entries, "System.MathF::Acos", ::acosf);
  addLibm<float(float)>(entries, "System.MathF::Acosh", ::acoshf);
  addLibm<float(float)>(entries, "System.MathF::Asin", ::asinf);
  addLibm<float(float)>(entries, "System.MathF::Asinh", ::asinhf);
  addLibm<float(float)>(entries, "System.MathF::Atan", ::atanf);
  addLibm<float(float)>(entries, "System.MathF::Atanh", ::atanhf);
  addLibm<float(float)>(entries, "System.MathF::Cbrt", ::cbrtf);
  addLibm<float(float)>(entries, "System.MathF::Ceiling", ::ceilf);
  addLibm<float(float)>(entries, "System.MathF::Cos", ::cosf);
  addLibm<float(float)>(entries, "System.MathF::Cosh", ::coshf);
  addLibm<float(float)>(entries, "System.MathF::Exp", ::expf);
  addLibm<float(float)>(entries, "System.MathF::Floor", ::floorf);
  addLibm<float(float)>(entries, "System.MathF::Log", ::logf);
  addLibm<float(float)>(entries, "System.MathF::Log10", ::log10f);
  addLibm<float(float)>(entries, "System.MathF::Log2", ::log2f);
  addLibm<float(float)>(entries, "System.MathF::Sin", ::sinf);
  addLibm<float(float)>(entries, "System.MathF::Sinh", ::sinhf);
  addLibm<float(float)>(entries, "System.MathF::Sqrt", ::sqrtf);
  addLibm<float(float)>(entries, "System.MathF::Tan", ::tanf);
  addLibm<float(float)>(entries, "System.MathF::Tanh", ::tanhf);
  addLibm<float(float, float)>(entries, "System.MathF::Atan2", ::atan2f);
  addLibm<float(float, float)>(entries, "System.MathF::Pow", ::powf);
  addLibm<float(float, float, float)>(entries, "System.MathF::FusedMultiplyAdd", ::fmaf);
  addLibm<float(float, float*)>(entries, "System.MathF::ModF", ::modff);
  addLibm<void(float, float*, float*)>(entries, "System.MathF::SinCos", ::sincosf);
}

}  // namespace cilbridge::corelib
