// Unrolls 3x3 patches without padding; the range is the output's width, height, channels.
kernel void im2col(global float* out, global const float* in) {
  const int width = get_global_size(0), height = get_global_size(1);
  const int x = get_global_id(0), y = get_global_id(1), channel = get_global_id(2);
  for (int tap = 0; tap < 9; ++tap) {
    out[((channel * 9 + tap) * height + y) * width + x] =
        in[(channel * (height + 2) + y + tap / 3) * (width + 2) + x + tap % 3];
  }
}
