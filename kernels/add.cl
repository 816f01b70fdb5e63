kernel void add(global float* out, global const float* a, global const float* b) {
  const size_t i = get_global_id(0);
  out[i] = a[i] + b[i];
}
