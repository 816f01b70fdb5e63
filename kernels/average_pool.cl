// 3x3 with a stride of 2, channels last; the range is the output's channels, width, height.
kernel void average_pool(global float* out, global const float* in) {
  const int channels = get_global_size(0), width = get_global_size(1);
  const int channel = get_global_id(0), x = get_global_id(1), y = get_global_id(2);
  float sum = 0.0f;
  for (int tap = 0; tap < 9; ++tap) {
    sum += in[((2 * y + tap / 3) * (2 * width + 1) + 2 * x + tap % 3) * channels + channel];
  }
  out[(y * width + x) * channels + channel] = sum / 9.0f;
}
