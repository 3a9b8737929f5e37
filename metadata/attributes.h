#pragma once

#include <cstdint>

// The flags of ECMA-335, to be tested against the `flags` of a row.
namespace cilbridge::metadata {

// II.23.1.2
struct AssemblyFlags {
  static constexpr uint32_t kPublicKey = 0x0001;
  static constexpr uint32_t kRetargetable = 0x0100;
  static constexpr uint32_t kContentTypeMask = 0x0E00;
  static constexpr uint32_t kWindowsRuntime = 0x0200;
  static constexpr uint32_t kDisableJitCompileOptimizer = 0x4000;
  static constexpr uint32_t kEnableJitCompileTracking = 0x8000;
};

// II.23.1.4
struct EventAttributes {
  static constexpr uint32_t kSpecialName = 0x0200;
  static constexpr uint32_t kRtSpecialName = 0x0400;
};

// II.23.1.5
struct FieldAttributes {
  static constexpr uint32_t kFieldAccessMask = 0x0007;
  static constexpr uint32_t kCompilerControlled = 0x0000;
  static constexpr uint32_t kPrivate = 0x0001;
  static constexpr uint32_t kFamAndAssem = 0x0002;
  static constexpr uint32_t kAssembly = 0x0003;
  static constexpr uint32_t kFamily = 0x0004;
  static constexpr uint32_t kFamOrAssem = 0x0005;
  static constexpr uint32_t kPublic = 0x0006;
  static constexpr uint32_t kStatic = 0x0010;
  static constexpr uint32_t kInitOnly = 0x0020;
  static constexpr uint32_t kLiteral = 0x0040;
  static constexpr uint32_t kNotSerialized = 0x0080;
  static constexpr uint32_t kHasFieldRva = 0x0100;
  static constexpr uint32_t kSpecialName = 0x0200;
  static constexpr uint32_t kRtSpecialName = 0x0400;
  static constexpr uint32_t kHasFieldMarshal = 0x1000;
  static constexpr uint32_t kPInvokeImpl = 0x2000;
  static constexpr uint32_t kHasDefault = 0x8000;
};

// II.23.1.6
struct FileAttributes {
  static constexpr uint32_t kContainsNoMetadata = 0x0001;
};

// II.23.1.7
struct GenericParamAttributes {
  static constexpr uint32_t kVarianceMask = 0x0003;
  static constexpr uint32_t kCovariant = 0x0001;
  static constexpr uint32_t kContravariant = 0x0002;
  static constexpr uint32_t kSpecialConstraintMask = 0x001C;
  static constexpr uint32_t kReferenceTypeConstraint = 0x0004;
  static constexpr uint32_t kNotNullableValueTypeConstraint = 0x0008;
  static constexpr uint32_t kDefaultConstructorConstraint = 0x0010;
  static constexpr uint32_t kAllowByRefLike = 0x0020;
};

// II.23.1.8
struct PInvokeAttributes {
  static constexpr uint32_t kNoMangle = 0x0001;
  static constexpr uint32_t kCharSetMask = 0x0006;
  static constexpr uint32_t kCharSetNotSpec = 0x0000;
  static constexpr uint32_t kCharSetAnsi = 0x0002;
  static constexpr uint32_t kCharSetUnicode = 0x0004;
  static constexpr uint32_t kCharSetAuto = 0x0006;
  static constexpr uint32_t kBestFitMask = 0x0030;
  static constexpr uint32_t kBestFitEnabled = 0x0010;
  static constexpr uint32_t kBestFitDisabled = 0x0020;
  static constexpr uint32_t kSupportsLastError = 0x0040;
  static constexpr uint32_t kCallConvMask = 0x0700;
  static constexpr uint32_t kCallConvPlatformApi = 0x0100;
  static constexpr uint32_t kCallConvCdecl = 0x0200;
  static constexpr uint32_t kCallConvStdcall = 0x0300;
  static constexpr uint32_t kCallConvThiscall = 0x0400;
  static constexpr uint32_t kCallConvFastcall = 0x0500;
  static constexpr uint32_t kThrowOnUnmappableCharMask = 0x3000;
  static constexpr uint32_t kThrowOnUnmappableCharEnabled = 0x1000;
  static constexpr uint32_t kThrowOnUnmappableCharDisabled = 0x2000;
};

// II.23.1.9
struct ManifestResourceAttributes {
  static constexpr uint32_t kVisibilityMask = 0x0007;
  static constexpr uint32_t kPublic = 0x0001;
  static constexpr uint32_t kPrivate = 0x0002;
};

// II.23.1.10
struct MethodAttributes {
  static constexpr uint32_t kMemberAccessMask = 0x0007;
  static constexpr uint32_t kCompilerControlled = 0x0000;
  static constexpr uint32_t kPrivate = 0x0001;
  static constexpr uint32_t kFamAndAssem = 0x0002;
  static constexpr uint32_t kAssembly = 0x0003;
  static constexpr uint32_t kFamily = 0x0004;
  static constexpr uint32_t kFamOrAssem = 0x0005;
  static constexpr uint32_t kPublic = 0x0006;
  static constexpr uint32_t kUnmanagedExport = 0x0008;
  static constexpr uint32_t kStatic = 0x0010;
  static constexpr uint32_t kFinal = 0x0020;
  static constexpr uint32_t kVirtual = 0x0040;
  static constexpr uint32_t kHideBySig = 0x0080;
  static constexpr uint32_t kNewSlot = 0x0100;
  static constexpr uint32_t kStrict = 0x0200;
  static constexpr uint32_t kAbstract = 0x0400;
  static constexpr uint32_t kSpecialName = 0x0800;
  static constexpr uint32_t kRtSpecialName = 0x1000;
  static constexpr uint32_t kPInvokeImpl = 0x2000;
  static constexpr uint32_t kHasSecurity = 0x4000;
  static constexpr uint32_t kRequireSecObject = 0x8000;
};

// II.23.1.11
struct MethodImplAttributes {
  static constexpr uint32_t kCodeTypeMask = 0x0003;
  static constexpr uint32_t kIl = 0x0000;
  static constexpr uint32_t kNative = 0x0001;
  static constexpr uint32_t kOptIl = 0x0002;
  static constexpr uint32_t kRuntime = 0x0003;
  static constexpr uint32_t kUnmanaged = 0x0004;
  static constexpr uint32_t kNoInlining = 0x0008;
  static constexpr uint32_t kForwardRef = 0x0010;
  static constexpr uint32_t kSynchronized = 0x0020;
  static constexpr uint32_t kNoOptimization = 0x0040;
  static constexpr uint32_t kPreserveSig = 0x0080;
  static constexpr uint32_t kAggressiveInlining = 0x0100;
  static constexpr uint32_t kAggressiveOptimization = 0x0200;
  static constexpr uint32_t kInternalCall = 0x1000;
  static constexpr uint32_t kAsync = 0x2000;
};

// II.23.1.12
struct MethodSemanticsAttributes {
  static constexpr uint32_t kSetter = 0x0001;
  static constexpr uint32_t kGetter = 0x0002;
  static constexpr uint32_t kOther = 0x0004;
  static constexpr uint32_t kAddOn = 0x0008;
  static constexpr uint32_t kRemoveOn = 0x0010;
  static constexpr uint32_t kFire = 0x0020;
};

// II.23.1.13
struct ParamAttributes {
  static constexpr uint32_t kIn = 0x0001;
  static constexpr uint32_t kOut = 0x0002;
  static constexpr uint32_t kLcid = 0x0004;
  static constexpr uint32_t kRetval = 0x0008;
  static constexpr uint32_t kOptional = 0x0010;
  static constexpr uint32_t kHasDefault = 0x1000;
  static constexpr uint32_t kHasFieldMarshal = 0x2000;
};

// II.23.1.14
struct PropertyAttributes {
  static constexpr uint32_t kSpecialName = 0x0200;
  static constexpr uint32_t kRtSpecialName = 0x0400;
  static constexpr uint32_t kHasDefault = 0x1000;
};

// II.23.1.15
struct TypeAttributes {
  static constexpr uint32_t kVisibilityMask = 0x00000007;
  static constexpr uint32_t kNotPublic = 0x00000000;
  static constexpr uint32_t kPublic = 0x00000001;
  static constexpr uint32_t kNestedPublic = 0x00000002;
  static constexpr uint32_t kNestedPrivate = 0x00000003;
  static constexpr uint32_t kNestedFamily = 0x00000004;
  static constexpr uint32_t kNestedAssembly = 0x00000005;
  static constexpr uint32_t kNestedFamAndAssem = 0x00000006;
  static constexpr uint32_t kNestedFamOrAssem = 0x00000007;
  static constexpr uint32_t kLayoutMask = 0x00000018;
  static constexpr uint32_t kAutoLayout = 0x00000000;
  static constexpr uint32_t kSequentialLayout = 0x00000008;
  static constexpr uint32_t kExplicitLayout = 0x00000010;
  static constexpr uint32_t kInterface = 0x00000020;
  static constexpr uint32_t kAbstract = 0x00000080;
  static constexpr uint32_t kSealed = 0x00000100;
  static constexpr uint32_t kSpecialName = 0x00000400;
  static constexpr uint32_t kRtSpecialName = 0x00000800;
  static constexpr uint32_t kImport = 0x00001000;
  static constexpr uint32_t kSerializable = 0x00002000;
  static constexpr uint32_t kWindowsRuntime = 0x00004000;
  static constexpr uint32_t kStringFormatMask = 0x00030000;
  static constexpr uint32_t kAnsiClass = 0x00000000;
  static constexpr uint32_t kUnicodeClass = 0x00010000;
  static constexpr uint32_t kAutoClass = 0x00020000;
  static constexpr uint32_t kCustomFormatClass = 0x00030000;
  static constexpr uint32_t kHasSecurity = 0x00040000;
  static constexpr uint32_t kBeforeFieldInit = 0x00100000;
  static constexpr uint32_t kIsTypeForwarder = 0x00200000;
};

// II.25.3.3.1
struct CliFlags {
  static constexpr uint32_t kIlOnly = 0x00000001;
  static constexpr uint32_t kRequires32Bit = 0x00000002;
  static constexpr uint32_t kIlLibrary = 0x00000004;
  static constexpr uint32_t kStrongNameSigned = 0x00000008;
  static constexpr uint32_t kNativeEntryPoint = 0x00000010;
  static constexpr uint32_t kTrackDebugData = 0x00010000;
  static constexpr uint32_t kPrefers32Bit = 0x00020000;
};

}  // namespace cilbridge::metadata
