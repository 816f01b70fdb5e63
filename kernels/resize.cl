// The range is the output's size; the sampler has normalized coordinates.
kernel void resize(write_only image2d_t out, read_only image2d_t in, sampler_t sampler) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  const float2 centre = (convert_float2(at) + 0.5f) / convert_float2(get_image_dim(out));
  write_imagef(out, at, read_imagef(in, sampler, centre));
}
