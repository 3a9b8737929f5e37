// The trampolines, the stack walk and exception dispatch, driven by frames written by hand to the compiler's contract.

#include <cerrno>
#include <cstring>
#include <map>

#include "fixture.h"
#include "metadata/error.h"
#include "runtime/vm/calls.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/il_builder.h"
#include "runtime/vm/mirrors.h"

// Each routine lies from `name` to `nameEnd`. A callee's address comes as an argument, so the bytes can be copied.
asm(R"(
  .pushsection .rodata
  .intel_syntax noprefix
  .set HELPERS, 88
  .set POLL, HELPERS
  .set THROW, HELPERS + 14 * 8
  .set RESUME_UNWIND, HELPERS + 16 * 8
  .macro FRAME name
\name:
  push rbp
  mov rbp, rsp
  sub rsp, 32
  .endm
  .macro RETURN name
  leave
  ret
\name\()End:
  .endm

  FRAME kHandIdentity
  mov rax, rdi
  RETURN kHandIdentity

  FRAME kHandLoad
  mov rax, [rdi + 8]
  RETURN kHandLoad

  FRAME kHandPoll
  mov rbx, rdi
  movq xmm14, rsi
  push rax
  call [r15 + POLL]
kHandPollReturn:
  movq rax, xmm14
  mov [rdx], rax
  mov rax, rbx
  RETURN kHandPoll

  FRAME kHandThrow
  mov r10, rdi
  call [r15 + THROW]
  RETURN kHandThrow

  FRAME kHandRecurse
  call kHandRecurse
  RETURN kHandRecurse

  # (argument, callee, log): calls callee(argument). Its cleanup appends 2 to the log.
  FRAME kHandCleanup
  mov [rbp - 8], rdx
  call rsi
  leave
  ret
kHandCleanupLanding:
  lea rsp, [rbp - 32]
  mov rcx, [rbp - 8]
  shl qword ptr [rcx], 4
  or qword ptr [rcx], 2
  mov r10, rax
  mov r11, rdx
  call [r15 + RESUME_UNWIND]
  RETURN kHandCleanup

  # (argument, second, log, callee, judge): calls callee with the first three, and returns what it catches.
  # Its filter appends 1 to the log, and returns judge(exception).
  FRAME kHandCatch
  mov [rbp - 8], rdx
  mov [rbp - 16], r8
  call rcx
  xor eax, eax
  leave
  ret
kHandCatchLanding:
  leave
  ret
kHandCatchFilter:
  mov rcx, [rbp - 8]
  shl qword ptr [rcx], 4
  or qword ptr [rcx], 1
  mov rdi, rax
  push rax
  call [rbp - 16]
  pop rcx
  test rax, rax
  setnz al
  movzx eax, al
  ret
kHandCatchEnd:

  .att_syntax
  .popsection
)");

extern "C" const std::byte kHandIdentity[], kHandIdentityEnd[], kHandLoad[], kHandLoadEnd[], kHandPoll[],
    kHandPollReturn[], kHandPollEnd[], kHandThrow[], kHandThrowEnd[], kHandRecurse[], kHandRecurseEnd[], kHandCleanup[],
    kHandCleanupLanding[], kHandCleanupEnd[], kHandCatch[], kHandCatchLanding[], kHandCatchFilter[], kHandCatchEnd[];

namespace cilbridge::vm {
namespace {

static_assert(offsetof(ThreadContext, helpers) == 88 && int(Helper::Poll) == 0 && int(Helper::Throw) == 14 &&
              int(Helper::ResumeUnwind) == 16);

CompiledMethod routine(const std::byte* start, const std::byte* end) {
  return {.code = start, .size = static_cast<uint32_t>(end - start), .ranges = {{0, kUnprotected, 0}}};
}

uint32_t offsetIn(const CompiledMethod& code, const std::byte* label) {
  return static_cast<uint32_t>(label - code.code);
}

// Collects before it answers. A method that it has no routine for, such as a constructor, returns its first argument.
class HandCompiler final : public Compiler {
 public:
  void compile(Thread& thread, types::Method& method) override {
    collect(thread, gc::CollectionKind::Full);
    errno = ERANGE;
    if (method.name() == "Invalid") fail(ErrorKind::InvalidProgram, "refused");
    const auto found = routines.find(&method);
    auto code = std::make_unique<CompiledMethod>(found != routines.end() ? found->second
                                                                         : routine(kHandIdentity, kHandIdentityEnd));
    const CodeSpace space = allocateCode(thread, method, code->size);
    std::memcpy(space.writable, code->code, code->size);
    code->code = space.executable;
    code->method = &method;
    code->positions = {{&method, 0, SourcePosition::kNone}};
    redirectEntry(thread, method, publishCode(thread, std::move(code)).code);
  }
  void promote(Thread& /*thread*/, types::Method& /*method*/) override { ADD_FAILURE() << "nothing here is hot"; }
  const void* loopEntry(Thread& /*thread*/, types::Method& /*method*/, uint32_t /*ilOffset*/) override {
    ADD_FAILURE() << "nothing here loops";
    return nullptr;
  }

  std::map<types::Method*, CompiledMethod> routines;
};

class Frames : public VmTest {
 protected:
  Frames() {
    auto compiler = std::make_unique<HandCompiler>();
    compiler_ = compiler.get();
    runtime.setCompiler(std::move(compiler));
  }

  // Only the first parameter is a reference.
  types::Method& define(std::string_view name, CompiledMethod code) {
    types::LoadContext& context = runtime.types().defaultContext();
    const std::array parameters = {&core(CoreType::Object)};
    const types::Signature& signature = context.keep({.returnType = parameters[0], .parameters = parameters});
    types::Method& method = context.makeSyntheticMethod(core(CoreType::Object), name, signature);
    attachBody(thread, method, IlBuilder(thread).finish(), &method);
    compiler_->routines.emplace(&method, std::move(code));
    return method;
  }

  types::Method& identity() { return define("Identity", routine(kHandIdentity, kHandIdentityEnd)); }
  types::Method& thrower() { return define("Throw", routine(kHandThrow, kHandThrowEnd)); }
  types::Method& loader() { return define("Load", routine(kHandLoad, kHandLoadEnd)); }

  types::Method& cleaner() {
    CompiledMethod code = routine(kHandCleanup, kHandCleanupEnd);
    const uint32_t landing = offsetIn(code, kHandCleanupLanding);
    code.clauses = {{HandlerClause::Kind::Cleanup, nullptr, landing, 0, kUnprotected}};
    code.ranges = {{0, 0, 0}, {landing, kUnprotected, 0}};
    return define("Cleanup", code);
  }

  // Null asks for the filter.
  types::Method& catcher(types::Type* type) {
    CompiledMethod code = routine(kHandCatch, kHandCatchEnd);
    const uint32_t landing = offsetIn(code, kHandCatchLanding);
    const uint32_t filter = offsetIn(code, kHandCatchFilter);
    const auto kind = type != nullptr ? HandlerClause::Kind::Catch : HandlerClause::Kind::Filter;
    code.clauses = {{kind, type, landing, filter, kUnprotected}};
    code.ranges = {{0, 0, 0}, {landing, kUnprotected, 0}, {filter, kInFilter, 0}};
    return define("Catch", code);
  }

  // Catch -> Cleanup -> innermost(argument).
  gc::Object* callThrough(types::Method& outermost, types::Method& innermost, const Root& argument,
                          types::Method& judge) {
    return call<gc::Object*>(thread, outermost, argument, entryOf(thread, innermost), &log, entryOf(thread, cleaner()),
                             entryOf(thread, judge));
  }

  std::string traceOf(gc::Object* exception) {
    std::string names;
    for (const StackFrame& frame : recordedTraceOf(thread, exception)) {
      names.append(frame.method->name()).append(frame.endsForeignTrace ? "|" : " ");
    }
    return names;
  }

  uint64_t log = 0;
  Root thrown{thread, allocateObject(thread, system("ArgumentException"))};

 private:
  HandCompiler* compiler_;
};

TEST_F(Frames, TheFirstCallUpdatesItsArgumentsAndKeepsErrno) {
  types::Method& method = identity();
  gc::Object* unrooted = text("argument");
  errno = EDOM;
  auto* result = call<gc::Object*>(thread, method, unrooted);
  EXPECT_EQ(errno, EDOM);
  EXPECT_NE(result, unrooted);
  EXPECT_EQ(StringView(result).utf8(), "argument");
}

TEST_F(Frames, AHelperKeepsRegistersAndUpdatesTheirReferences) {
  CompiledMethod code = routine(kHandPoll, kHandPollEnd);
  code.safepoints = {{offsetIn(code, kHandPollReturn), 1U << unsigned(Register::Rbx), 0, 0, 0}};
  types::Method& method = define("Poll", code);
  prepareMethod(thread, method);
  gc::Object* unrooted = text("in rbx");
  auto* result = call<gc::Object*>(thread, method, unrooted, 1234, &log);
  EXPECT_NE(result, unrooted);
  EXPECT_EQ(StringView(result).utf8(), "in rbx");
  EXPECT_EQ(log, 1234U);
}

TEST_F(Frames, ACatchOfABaseTypeRunsAfterTheCleanup) {
  gc::Object* caught = callThrough(catcher(&core(CoreType::Exception)), thrower(), thrown, identity());
  EXPECT_EQ(caught, thrown.get());
  EXPECT_EQ(log, 0x2U);
  EXPECT_EQ(traceOf(caught), "Throw Cleanup Catch ");
}

TEST_F(Frames, AFilterRunsBeforeTheCleanup) {
  gc::Object* caught = callThrough(catcher(nullptr), thrower(), thrown, identity());
  EXPECT_EQ(caught, thrown.get());
  EXPECT_EQ(log, 0x12U);
}

TEST_F(Frames, AFilterThatThrowsRefuses) {
  EXPECT_THROW(callThrough(catcher(nullptr), thrower(), thrown, thrower()), ManagedException);
  EXPECT_EQ(log, 0x12U);
}

TEST_F(Frames, AnUncaughtExceptionReachesCpp) {
  try {
    callThrough(catcher(&system("OverflowException")), thrower(), thrown, identity());
    ADD_FAILURE() << "nothing was thrown";
  } catch (const ManagedException& exception) {
    collectBothWays();
    EXPECT_EQ(exception.object(), thrown.get());
    EXPECT_STREQ(exception.what(), "System.ArgumentException");
  }
  EXPECT_EQ(log, 0x2U);
}

TEST_F(Frames, ALoadThroughNullIsAnException) {
  const Root null(thread);
  for (int again = 0; again < 2; ++again) {
    gc::Object* caught = callThrough(catcher(&core(CoreType::Exception)), loader(), null, identity());
    EXPECT_EQ(&typeOf(caught), &system("NullReferenceException"));
    EXPECT_EQ(traceOf(caught), "Load Cleanup Catch ");
  }
}

TEST_F(Frames, ACompileErrorIsThrownInTheCaller) {
  gc::Object* caught = callThrough(catcher(&core(CoreType::Exception)), define("Invalid", {}), thrown, identity());
  EXPECT_EQ(&typeOf(caught), &system("InvalidProgramException"));
  EXPECT_EQ(traceOf(caught), "Cleanup Catch ");
}

TEST_F(Frames, AThrownStringIsWrapped) {
  const Root string(thread, text("not an exception"));
  gc::Object* caught = callThrough(catcher(&core(CoreType::Exception)), thrower(), string, identity());
  EXPECT_EQ(typeOf(caught).name(), "RuntimeWrappedException");
}

TEST_F(Frames, OnlyAForeignRaiseAddsToTheTrace) {
  types::Method& outermost = catcher(&core(CoreType::Exception));
  callThrough(outermost, thrower(), thrown, identity());
  const Root frozen(thread, freezeTrace(thread, thrown));
  prepareForForeignRaise(thread);
  EXPECT_EQ(traceOf(callThrough(outermost, thrower(), thrown, identity())), "Throw Cleanup Catch|Throw Cleanup Catch ");
  EXPECT_EQ(traceOf(callThrough(outermost, loader(), Root(thread), identity())), "Load Cleanup Catch ");
  EXPECT_EQ(traceOf(callThrough(outermost, thrower(), thrown, identity())), "Throw Cleanup Catch ");
  setReference(thread, thrown, "_stackTrace", frozen);
  EXPECT_EQ(traceOf(thrown), "Throw Cleanup Catch ");
}

// The code heap is a shared mapping, which a forked child would write into; these start a new process instead.
class FramesDeathTest : public Frames {
 protected:
  FramesDeathTest() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

TEST_F(FramesDeathTest, AnExceptionAtTheTopLevelAborts) {
  EXPECT_EXIT(callTopLevel(thread, thrower(), thrown), testing::KilledBySignal(SIGABRT), "Unhandled exception\\. ");
}

TEST_F(FramesDeathTest, StackOverflowIsReportedWithItsFrames) {
  types::Method& method = define("Recurse", routine(kHandRecurse, kHandRecurseEnd));
  EXPECT_EXIT(call(thread, method, nullptr), testing::KilledBySignal(SIGABRT), "Stack overflow\\..*Recurse.*repeated");
}

TEST_F(FramesDeathTest, APoisonedReferenceIsNotMistakenForNull) {
  types::Method& method = loader();
  prepareMethod(thread, method);
  EXPECT_EXIT(call(thread, method, 0xDEDEDEDEDEDEDEDE), testing::KilledBySignal(SIGABRT), "AccessViolation.*Load");
}

}  // namespace
}  // namespace cilbridge::vm
