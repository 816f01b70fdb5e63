// A seven-point stencil on a grid with a border of one cell.
kernel void heat3d(global float* out, global const float* in, float rate) {
  const int row = get_global_size(0) + 2, plane = row * (get_global_size(1) + 2);
  const int i =
      (get_global_id(2) + 1) * plane + (get_global_id(1) + 1) * row + get_global_id(0) + 1;
  const float around =
      in[i - 1] + in[i + 1] + in[i - row] + in[i + row] + in[i - plane] + in[i + plane];
  out[i] = in[i] + rate * (around - 6.0f * in[i]);
}
