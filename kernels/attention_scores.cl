// Queries times keys; the range is keys, queries, heads.
kernel void attention_scores(global float* out, global const float4* queries,
                             global const float4* keys, int quads) {
  const int key = get_global_id(2) * get_global_size(0) + get_global_id(0);
  const int query = get_global_id(2) * get_global_size(1) + get_global_id(1);
  float sum = 0.0f;
  for (int i = 0; i < quads; ++i) sum += dot(queries[query * quads + i], keys[key * quads + i]);
  out[query * get_global_size(0) + get_global_id(0)] = sum * rsqrt(4.0f * quads);
}
