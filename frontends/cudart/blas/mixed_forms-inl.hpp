// The routines for halves and for types that the caller names. cublas.cpp includes this once for each Size.

// NOLINTBEGIN(misc-definitions-in-headers)
// clang-format off
ROUTINE(SIZED(Hgemm), (Op opA, Op opB, Size m, Size n, Size k, const __half* alpha, const __half* a, Size lda,
        const __half* b, Size ldb, const __half* beta, __half* c, Size ldc),
        gemm(call, {opA, opB, m, n, k, lda, ldb, ldc}, alpha, a, b, beta, c))
ROUTINE(SIZED(HgemmBatched),
        (Op opA, Op opB, Size m, Size n, Size k, const __half* alpha, const __half* const a[], Size lda,
        const __half* const b[], Size ldb, const __half* beta, __half* const c[], Size ldc, Size count),
        gemm(call.times(count), {opA, opB, m, n, k, lda, ldb, ldc}, alpha, a, b, beta, c))
ROUTINE(SIZED(HgemmStridedBatched),
        (Op opA, Op opB, Size m, Size n, Size k, const __half* alpha, const __half* a, Size lda, Stride nextA,
        const __half* b, Size ldb, Stride nextB, const __half* beta, __half* c, Size ldc, Stride nextC, Size count),
        gemm(call.times(count), {opA, opB, m, n, k, lda, ldb, ldc}, alpha, Data(a).every(nextA), Data(b).every(nextB),
            beta, Data(c).every(nextC)))
ROUTINE(SIZED(SgemmEx),
        (Op opA, Op opB, Size m, Size n, Size k, const float* alpha, const void* a, Type typeA, Size lda,
        const void* b, Type typeB, Size ldb, const float* beta, void* c, Type typeC, Size ldc),
        mixedGemm(call, {opA, opB, m, n, k, lda, ldb, ldc}, CUBLAS_COMPUTE_32F, alpha, {a, typeA}, {b, typeB}, beta,
            {c, typeC}))
ROUTINE(SIZED(GemmEx),
        (Op opA, Op opB, Size m, Size n, Size k, const void* alpha, const void* a, Type typeA, Size lda,
        const void* b, Type typeB, Size ldb, const void* beta, void* c, Type typeC, Size ldc,
        cublasComputeType_t compute, cublasGemmAlgo_t),
        mixedGemm(call, {opA, opB, m, n, k, lda, ldb, ldc}, compute, alpha, {a, typeA}, {b, typeB}, beta, {c, typeC}))
ROUTINE(SIZED(GemmBatchedEx),
        (Op opA, Op opB, Size m, Size n, Size k, const void* alpha, const void* const a[], Type typeA, Size lda,
        const void* const b[], Type typeB, Size ldb, const void* beta, void* const c[], Type typeC, Size ldc,
        Size count, cublasComputeType_t compute, cublasGemmAlgo_t),
        mixedGemm(call.times(count), {opA, opB, m, n, k, lda, ldb, ldc}, compute, alpha, {a, typeA}, {b, typeB}, beta,
            {c, typeC}))
ROUTINE(SIZED(GemmStridedBatchedEx),
        (Op opA, Op opB, Size m, Size n, Size k, const void* alpha, const void* a, Type typeA, Size lda, Stride nextA,
        const void* b, Type typeB, Size ldb, Stride nextB, const void* beta, void* c, Type typeC, Size ldc,
        Stride nextC, Size count, cublasComputeType_t compute, cublasGemmAlgo_t),
        mixedGemm(call.times(count), {opA, opB, m, n, k, lda, ldb, ldc}, compute, alpha, Data(a, typeA).every(nextA),
            Data(b, typeB).every(nextB), beta, Data(c, typeC).every(nextC)))

ROUTINE(SIZED(AxpyEx),
        (Size n, const void* alpha, Type type, const void* x, Type typeX, Size incx, void* y, Type typeY, Size incy,
        Type),
        addScaled(call, n, {alpha, type}, {x, typeX}, incx, {y, typeY}, incy))
ROUTINE(SIZED(ScalEx), (Size n, const void* alpha, Type type, void* x, Type typeX, Size incx, Type),
        scaleVector(call, n, {alpha, type}, {x, typeX}, incx))
ROUTINE(SIZED(DotEx), (Size n, const void* x, Type typeX, Size incx, const void* y, Type typeY, Size incy,
        void* result, Type type, Type),
        dotProduct(call, call.anyVector({x, typeX}, n, incx), call.anyVector({y, typeY}, n, incy), {result, type}))
ROUTINE(SIZED(Nrm2Ex), (Size n, const void* x, Type typeX, Size incx, void* result, Type type, Type),
        summarize(call, Summary::norm, {x, typeX}, n, incx, {result, type}))

COPY_ROUTINE(SetVector, (Size n, Size bytes, const void* x, Size incx, void* y, Size incy), 1, n, bytes, x, incx, y,
             incy, true)
COPY_ROUTINE(GetVector, (Size n, Size bytes, const void* x, Size incx, void* y, Size incy), 1, n, bytes, x, incx, y,
             incy, false)
COPY_ROUTINE(SetMatrix, (Size m, Size n, Size bytes, const void* a, Size lda, void* b, Size ldb), m, n, bytes, a, lda,
             b, ldb, true)
COPY_ROUTINE(GetMatrix, (Size m, Size n, Size bytes, const void* a, Size lda, void* b, Size ldb), m, n, bytes, a, lda,
             b, ldb, false)
COPY_ROUTINE(SetVectorAsync, (Size n, Size bytes, const void* x, Size incx, void* y, Size incy, cudaStream_t stream),
             1, n, bytes, x, incx, y, incy, true, stream)
COPY_ROUTINE(GetVectorAsync, (Size n, Size bytes, const void* x, Size incx, void* y, Size incy, cudaStream_t stream),
             1, n, bytes, x, incx, y, incy, false, stream)
COPY_ROUTINE(SetMatrixAsync,
             (Size m, Size n, Size bytes, const void* a, Size lda, void* b, Size ldb, cudaStream_t stream), m, n,
             bytes, a, lda, b, ldb, true, stream)
COPY_ROUTINE(GetMatrixAsync,
             (Size m, Size n, Size bytes, const void* a, Size lda, void* b, Size ldb, cudaStream_t stream), m, n,
             bytes, a, lda, b, ldb, false, stream)
// clang-format on

#undef SIZED
// NOLINTEND(misc-definitions-in-headers)
