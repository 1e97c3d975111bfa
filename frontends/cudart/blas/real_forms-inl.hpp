// The routines that cuBLAS has for floats and for doubles, with sizes of 32 bits and of 64. cublas.cpp includes this
// once for each pair, with T, Size, and the macros that make a routine's name.

// NOLINTBEGIN(misc-definitions-in-headers)
// clang-format off
// Level 1.
ROUTINE(BLAS(axpy), (Size n, const T* alpha, const T* x, Size incx, T* y, Size incy),
        addScaled(call, n, alpha, x, incx, y, incy))
ROUTINE(BLAS(scal), (Size n, const T* alpha, T* x, Size incx), scaleVector(call, n, alpha, x, incx))
ROUTINE(BLAS(copy), (Size n, const T* x, Size incx, T* y, Size incy),
        weightedSum(call, {1}, call.anyVector(x, n, incx), {0}, call.anyVector(y, n, incy), call.anyVector(y, n, incy)))
ROUTINE(BLAS(swap), (Size n, T* x, Size incx, T* y, Size incy),
        rotate(call, call.anyVector(x, n, incx), call.anyVector(y, n, incy), {}, exchange))
ROUTINE(BLAS(rot), (Size n, T* x, Size incx, T* y, Size incy, const T* c, const T* s),
        rotate(call, call.anyVector(x, n, incx), call.anyVector(y, n, incy), {call.factor(c), call.factor(s)},
            givensRotation))
ROUTINE(BLAS(rotm), (Size n, T* x, Size incx, T* y, Size incy, const T* h),
        rotate(call, call.anyVector(x, n, incx), call.anyVector(y, n, incy),
               {call.factor(h), call.factor(h, 1), call.factor(h, 2), call.factor(h, 3), call.factor(h, 4)},
                   modifiedRotation))
ROUTINE(BLAS(dot), (Size n, const T* x, Size incx, const T* y, Size incy, T* result),
        dotProduct(call, call.anyVector(x, n, incx), call.anyVector(y, n, incy), result))
ROUTINE(BLAS(nrm2), (Size n, const T* x, Size incx, T* result), summarize(call, Summary::norm, x, n, incx, result))
ROUTINE(BLAS(asum), (Size n, const T* x, Size incx, T* result),
        summarize(call, Summary::sumOfMagnitudes, x, n, incx, result))
ROUTINE(INDEX(amax), (Size n, const T* x, Size incx, Size* result),
        summarize(call, Summary::placeOfLargest, x, n, incx, result))
ROUTINE(INDEX(amin), (Size n, const T* x, Size incx, Size* result),
        summarize(call, Summary::placeOfSmallest, x, n, incx, result))

// Level 2.
ROUTINE(BLAS(gemv), (Op op, Size m, Size n, const T* alpha, const T* a, Size lda, const T* x, Size incx,
        const T* beta, T* y, Size incy),
        timesVector(call, alpha, storedAs(call, a, m, n, lda, op), x, incx, beta, y, incy))
ROUTINE(MORE(gemvBatched),
        (Op op, Size m, Size n, const T* alpha, const T* const a[], Size lda, const T* const x[], Size incx,
        const T* beta, T* const y[], Size incy, Size count),
        timesVector(call.times(count), alpha, storedAs(call, a, m, n, lda, op), x, incx, beta, y, incy))
ROUTINE(MORE(gemvStridedBatched),
        (Op op, Size m, Size n, const T* alpha, const T* a, Size lda, Stride nextA, const T* x, Size incx,
        Stride nextX, const T* beta, T* y, Size incy, Stride nextY, Size count),
        timesVector(call.times(count), alpha, storedAs(call, Data(a).every(nextA), m, n, lda, op),
            Data(x).every(nextX), incx, beta, Data(y).every(nextY), incy))
ROUTINE(BLAS(gbmv), (Op op, Size m, Size n, Size below, Size above, const T* alpha, const T* a, Size lda, const T* x,
        Size incx, const T* beta, T* y, Size incy),
        timesVector(call, alpha, call.band(a, m, n, below, above, lda, op), x, incx, beta, y, incy))
ROUTINE(BLAS(symv), (Fill fill, Size n, const T* alpha, const T* a, Size lda, const T* x, Size incx, const T* beta,
        T* y, Size incy),
        timesVector(call, alpha, call.triangle(a, fill, n, lda).symmetric(), x, incx, beta, y, incy))
ROUTINE(BLAS(sbmv), (Fill fill, Size n, Size k, const T* alpha, const T* a, Size lda, const T* x, Size incx,
        const T* beta, T* y, Size incy),
        timesVector(call, alpha, call.triangle(a, fill, n, lda, k).symmetric(), x, incx, beta, y, incy))
ROUTINE(BLAS(spmv), (Fill fill, Size n, const T* alpha, const T* a, const T* x, Size incx, const T* beta, T* y,
        Size incy),
        timesVector(call, alpha, call.triangle(a, fill, n, packed).symmetric(), x, incx, beta, y, incy))
ROUTINE(BLAS(trmv), (Fill fill, Op op, Diagonal diagonal, Size n, const T* a, Size lda, T* x, Size incx),
        triangleOnVector(call, call.triangle(a, fill, n, lda), op, diagonal, multiplies, x, incx))
ROUTINE(BLAS(trsv), (Fill fill, Op op, Diagonal diagonal, Size n, const T* a, Size lda, T* x, Size incx),
        triangleOnVector(call, call.triangle(a, fill, n, lda), op, diagonal, solves, x, incx))
ROUTINE(BLAS(tbmv), (Fill fill, Op op, Diagonal diagonal, Size n, Size k, const T* a, Size lda, T* x, Size incx),
        triangleOnVector(call, call.triangle(a, fill, n, lda, k), op, diagonal, multiplies, x, incx))
ROUTINE(BLAS(tbsv), (Fill fill, Op op, Diagonal diagonal, Size n, Size k, const T* a, Size lda, T* x, Size incx),
        triangleOnVector(call, call.triangle(a, fill, n, lda, k), op, diagonal, solves, x, incx))
ROUTINE(BLAS(tpmv), (Fill fill, Op op, Diagonal diagonal, Size n, const T* a, T* x, Size incx),
        triangleOnVector(call, call.triangle(a, fill, n, packed), op, diagonal, multiplies, x, incx))
ROUTINE(BLAS(tpsv), (Fill fill, Op op, Diagonal diagonal, Size n, const T* a, T* x, Size incx),
        triangleOnVector(call, call.triangle(a, fill, n, packed), op, diagonal, solves, x, incx))
ROUTINE(BLAS(ger), (Size m, Size n, const T* alpha, const T* x, Size incx, const T* y, Size incy, T* a, Size lda),
        rankUpdate(call, alpha, call.vector(x, m, incx), call.vector(y, n, incy), false, {}, call.matrix(a, m, n, lda)))
ROUTINE(BLAS(syr), (Fill fill, Size n, const T* alpha, const T* x, Size incx, T* a, Size lda),
        rankUpdate(call, alpha, call.vector(x, n, incx), call.vector(x, n, incx), false, {},
            call.triangle(a, fill, n, lda)))
ROUTINE(BLAS(spr), (Fill fill, Size n, const T* alpha, const T* x, Size incx, T* a),
        rankUpdate(call, alpha, call.vector(x, n, incx), call.vector(x, n, incx), false, {},
            call.triangle(a, fill, n, packed)))
ROUTINE(BLAS(syr2), (Fill fill, Size n, const T* alpha, const T* x, Size incx, const T* y, Size incy, T* a, Size lda),
        rankUpdate(call, alpha, call.vector(x, n, incx), call.vector(y, n, incy), true, {},
            call.triangle(a, fill, n, lda)))
ROUTINE(BLAS(spr2), (Fill fill, Size n, const T* alpha, const T* x, Size incx, const T* y, Size incy, T* a),
        rankUpdate(call, alpha, call.vector(x, n, incx), call.vector(y, n, incy), true, {},
            call.triangle(a, fill, n, packed)))

// Level 3.
ROUTINE(BLAS(gemm), (Op opA, Op opB, Size m, Size n, Size k, const T* alpha, const T* a, Size lda, const T* b,
        Size ldb, const T* beta, T* c, Size ldc),
        gemm(call, {opA, opB, m, n, k, lda, ldb, ldc}, alpha, a, b, beta, c))
ROUTINE(MORE(gemmBatched),
        (Op opA, Op opB, Size m, Size n, Size k, const T* alpha, const T* const a[], Size lda, const T* const b[],
        Size ldb, const T* beta, T* const c[], Size ldc, Size count),
        gemm(call.times(count), {opA, opB, m, n, k, lda, ldb, ldc}, alpha, a, b, beta, c))
ROUTINE(MORE(gemmStridedBatched),
        (Op opA, Op opB, Size m, Size n, Size k, const T* alpha, const T* a, Size lda, Stride nextA, const T* b,
        Size ldb, Stride nextB, const T* beta, T* c, Size ldc, Stride nextC, Size count),
        gemm(call.times(count), {opA, opB, m, n, k, lda, ldb, ldc}, alpha, Data(a).every(nextA), Data(b).every(nextB),
            beta, Data(c).every(nextC)))
ROUTINE(BLAS(symm), (Side side, Fill fill, Size m, Size n, const T* alpha, const T* a, Size lda, const T* b, Size ldb,
        const T* beta, T* c, Size ldc),
        multiplyAdd(call, alpha, call.triangle(a, fill, sizeOn(call, side, m, n), lda).symmetric(),
            seenFrom(side, call.matrix(b, m, n, ldb)), beta, seenFrom(side, call.matrix(c, m, n, ldc))))
ROUTINE(BLAS(syrk), (Fill fill, Op op, Size n, Size k, const T* alpha, const T* a, Size lda, const T* beta, T* c,
        Size ldc),
        rankUpdate(call, alpha, call.matrix(a, n, k, lda, op), call.matrix(a, n, k, lda, op), false, beta,
            call.triangle(c, fill, n, ldc)))
ROUTINE(MORE(syrkx), (Fill fill, Op op, Size n, Size k, const T* alpha, const T* a, Size lda, const T* b, Size ldb,
        const T* beta, T* c, Size ldc),
        rankUpdate(call, alpha, call.matrix(a, n, k, lda, op), call.matrix(b, n, k, ldb, op), false, beta,
            call.triangle(c, fill, n, ldc)))
ROUTINE(BLAS(syr2k), (Fill fill, Op op, Size n, Size k, const T* alpha, const T* a, Size lda, const T* b, Size ldb,
        const T* beta, T* c, Size ldc),
        rankUpdate(call, alpha, call.matrix(a, n, k, lda, op), call.matrix(b, n, k, ldb, op), true, beta,
            call.triangle(c, fill, n, ldc)))
ROUTINE(BLAS(trmm), (Side side, Fill fill, Op op, Diagonal diagonal, Size m, Size n, const T* alpha, const T* a,
        Size lda, const T* b, Size ldb, T* c, Size ldc),
        triangleOnMatrix(call, {side, fill, op, diagonal, a, lda}, alpha, multiplies, call.matrix(b, m, n, ldb),
            call.matrix(c, m, n, ldc)))
ROUTINE(BLAS(trsm), (Side side, Fill fill, Op op, Diagonal diagonal, Size m, Size n, const T* alpha, const T* a,
        Size lda, T* b, Size ldb),
        triangleOnMatrix(call, {side, fill, op, diagonal, a, lda}, alpha, solves, call.matrix(b, m, n, ldb),
            call.matrix(b, m, n, ldb)))
ROUTINE(MORE(trsmBatched),
        (Side side, Fill fill, Op op, Diagonal diagonal, Size m, Size n, const T* alpha, const T* const a[], Size lda,
        T* const b[], Size ldb, Size count),
        triangleOnMatrix(call.times(count), {side, fill, op, diagonal, a, lda}, alpha, solves,
            call.matrix(b, m, n, ldb), call.matrix(b, m, n, ldb)))
ROUTINE(MORE(geam), (Op opA, Op opB, Size m, Size n, const T* alpha, const T* a, Size lda, const T* beta, const T* b,
        Size ldb, T* c, Size ldc),
        weightedSum(call, call.factor(alpha), call.matrix(a, m, n, lda, opA), call.factor(beta),
            call.matrix(b, m, n, ldb, opB), call.matrix(c, m, n, ldc)))
ROUTINE(MORE(dgmm), (Side side, Size m, Size n, const T* a, Size lda, const T* x, Size incx, T* c, Size ldc),
        scaleRows(call, call.anyVector(x, sizeOn(call, side, m, n), incx), seenFrom(side, call.matrix(a, m, n, lda)),
            seenFrom(side, call.matrix(c, m, n, ldc))))
// clang-format on

#undef BLAS
#undef MORE
#undef INDEX
// NOLINTEND(misc-definitions-in-headers)
