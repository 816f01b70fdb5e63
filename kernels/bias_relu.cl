// In place over planes; the range is width, height, channels.
kernel void bias_relu(global float* planes, global const float* bias) {
  const size_t channel = get_global_id(2);
  const size_t i =
      (channel * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0);
  planes[i] = fmax(planes[i] + bias[channel], 0.0f);
}
