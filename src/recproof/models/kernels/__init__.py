"""Numba and autograd kernels. `d_x` is the gradient of the loss with respect to `x`."""
