"""A sparse dual simplex method for linear programs whose variables all have two finite bounds.

It works in floating point and proves nothing. `relaxation` checks what it finds in integers.

    dual      pricing, the ratio test and the pivot
    factors   the LU factors of the basis, their updates, and solving with them
    sparse    vectors and matrices
"""
