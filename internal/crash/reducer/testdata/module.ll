; ModuleID = 'source.hipi'
source_filename = "source.hipi"
target datalayout = "e-p:64:64"
target triple = "amdgcn-amd-amdhsa"

%"struct.ns::Pair" = type { i64, <2 x float> }

$kernel = comdat any

@table = internal addrspace(4) constant [1 x ptr] [ptr @helper], comdat($kernel), align 8
@unused = global i32 0

define internal fastcc i128 @helper(i128 noundef %0, i128 %1) unnamed_addr #0 comdat align 2 !dbg !10 {
  %3 = udiv i128 %0, %1, !dbg !20
  %4 = udiv i128 %3, %1, !dbg !21
  ret i128 %4, !dbg !21
}

define protected amdgpu_kernel void @kernel(ptr addrspace(1) nocapture align(8) %0, <2 x float> %1) #0 !dbg !12 {
  %3 = getelementptr inbounds %"struct.ns::Pair", ptr addrspace(1) %0, i64 1, !dbg !22
  %4 = load i64, ptr addrspace(1) %3, align 8, !dbg !22, !tbaa !30
  %5 = zext i64 %4 to i128, !dbg !22
    #dbg_value(i128 %5, !12, !DIExpression(), !22)
  %6 = call fastcc i128 @helper(i128 noundef range(i128 0, 9) %5, i128 3), !dbg !22
  %7 = fadd <2 x float> splat (float 1.0), %1, !dbg !22
  store <2 x float> %7, ptr addrspace(4) @table, align 8
  ret void
}

define void @_ZN2ns5plainEi(i32 %0) {
  br label %2

2:
  br label %2, !llvm.loop !31
}

attributes #0 = { nounwind "target-cpu"="gfx90a" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!1}
!llvm.ident = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !3, emissionKind: LineTablesOnly)
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = !{!"clang"}
!3 = !DIFile(filename: "src/k\C3\A9 (1).hip", directory: ".")
!4 = !DIFile(filename: "/usr/include/functional", directory: "/elsewhere")
!10 = distinct !DISubprogram(name: "helper", scope: !3, file: !3, line: 3, unit: !0)
!11 = distinct !DISubprogram(name: "operator()", scope: !4, file: !4, line: 90, unit: !0)
!12 = distinct !DISubprogram(name: "kernel", scope: !3, file: !3, line: 7, unit: !0)
!13 = distinct !DILexicalBlock(scope: !10, file: !3, line: 4)
!20 = !DILocation(line: 91, column: 2, scope: !11, inlinedAt: !21)
!21 = distinct !DILocation(line: 4, column: 10, scope: !13)
!22 = !DILocation(line: 8, column: 5, scope: !12)
!30 = !{!"long"}
!31 = distinct !{!31, !22, !32}
!32 = !{!"llvm.loop.unroll.full"}
