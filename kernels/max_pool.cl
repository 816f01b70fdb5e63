// 2x2 over planes; the range is the output's width, height, channels.
kernel void max_pool(global float* out, global const float* in) {
  const int width = get_global_size(0);
  const int x = get_global_id(0), row = get_global_id(2) * get_global_size(1) + get_global_id(1);
  global const float* top = in + row * 4 * width + 2 * x;
  out[row * width + x] = fmax(fmax(top[0], top[1]), fmax(top[2 * width], top[2 * width + 1]));
}
