// A five-point stencil. The launch's offset keeps it off the border.
kernel void jacobi(global float* out, global const float* in, int width) {
  const int i = get_global_id(1) * width + get_global_id(0);
  out[i] = 0.25f * (in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
}
