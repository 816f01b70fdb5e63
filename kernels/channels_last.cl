// From planes to interleaved channels; the range is width, height, channels.
kernel void channels_last(global float* out, global const float* in) {
  const int pixels = get_global_size(0) * get_global_size(1), channel = get_global_id(2);
  const int pixel = get_global_id(1) * get_global_size(0) + get_global_id(0);
  out[pixel * get_global_size(2) + channel] = in[channel * pixels + pixel];
}
