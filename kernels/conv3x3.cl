// Over planes, padded with zeros; the range is width, height, output channels.
kernel void conv3x3(global float* out, global const float* in, global const float* weights,
                    int channels) {
  const int width = get_global_size(0), height = get_global_size(1);
  const int x = get_global_id(0), y = get_global_id(1), filter = get_global_id(2);
  float sum = 0.0f;
  for (int channel = 0; channel < channels; ++channel) {
    for (int tap = 0; tap < 9; ++tap) {
      const int u = x + tap % 3 - 1, v = y + tap / 3 - 1;
      if (u < 0 || v < 0 || u >= width || v >= height) continue;
      sum +=
          in[(channel * height + v) * width + u] * weights[(filter * channels + channel) * 9 + tap];
    }
  }
  out[(filter * height + y) * width + x] = sum;
}
