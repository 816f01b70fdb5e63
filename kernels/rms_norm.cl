// A row an item, four values at a time.
kernel void rms_norm(global float4* out, global const float4* in, global const float4* weights,
                     int quads) {
  const int start = get_global_id(0) * quads;
  float squares = 0.0f;
  for (int i = 0; i < quads; ++i) squares += dot(in[start + i], in[start + i]);
  const float factor = rsqrt(squares / (4 * quads) + 1e-6f);
  for (int i = 0; i < quads; ++i) out[start + i] = in[start + i] * factor * weights[i];
}
