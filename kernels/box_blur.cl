constant sampler_t clamped =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

// The mean of 5x5 pixels.
kernel void box_blur(write_only image2d_t out, read_only image2d_t in) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  float4 sum = 0.0f;
  for (int tap = 0; tap < 25; ++tap)
    sum += read_imagef(in, clamped, at + (int2)(tap % 5 - 2, tap / 5 - 2));
  write_imagef(out, at, sum / 25.0f);
}
