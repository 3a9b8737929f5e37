#include "cls-checker/model/stack_effect.h"

#include <algorithm>
#include <initializer_list>

namespace cilbridge::cls {

StackEffect stackEffectOf(metadata::Opcode opcode) {
  using enum metadata::Opcode;
  using metadata::Opcode;
  const auto within = [opcode](Opcode first, Opcode last) { return opcode >= first && opcode <= last; };
  const auto among = [opcode](std::initializer_list<Opcode> all) {
    return std::find(all.begin(), all.end(), opcode) != all.end();
  };

  if (within(Ldnull, LdcR8) ||
      among({Ldarg, Ldarga, Ldloc, Ldloca, Ldstr, Ldsfld, Ldsflda, Ldtoken, Ldftn, Arglist, Sizeof})) {
    return {0, 1};
  }
  if (among({Starg, Stloc, Pop, Brfalse, Brtrue, Switch, Throw, Stsfld, Endfilter, Initobj})) return {1, 0};
  if (within(Beq, BltUn) || within(StindRef, StindR8) || among({StindI, Cpobj, Stfld, Stobj})) return {2, 0};
  if (within(StelemI, StelemRef) || among({Stelem, Cpblk, Initblk})) return {3, 0};
  if (within(Add, ShrUn) || within(AddOvf, SubOvfUn) || within(Ceq, CltUn) || within(Ldelema, LdelemRef) ||
      opcode == Ldelem) {
    return {2, 1};
  }
  if (within(LdindI1, LdindRef) || within(Neg, ConvU8) || within(Castclass, Unbox) || within(ConvOvfI1Un, Ldlen) ||
      within(UnboxAny, Mkrefany) || within(ConvU2, ConvOvfU) ||
      among({Ldobj, Ldfld, Ldflda, ConvU, Ldvirtftn, Localloc, Refanytype})) {
    return {1, 1};
  }
  return opcode == Dup ? StackEffect{1, 2} : StackEffect{};
}

bool fallsThrough(metadata::Opcode opcode) {
  using enum metadata::Opcode;
  switch (opcode) {
    case Br:
    case Leave:
    case Ret:
    case Jmp:
    case Throw:
    case Rethrow:
    case Endfinally:
    case Endfilter: return false;
    default: return true;
  }
}

}  // namespace cilbridge::cls
