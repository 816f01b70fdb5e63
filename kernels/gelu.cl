kernel void gelu(global float* out, global const float* in) {
  const size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
  const float x = in[i];
  out[i] = 0.5f * x * (1.0f + tanh(0.7978845608f * (x + 0.044715f * x * x * x)));
}
