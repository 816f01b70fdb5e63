// A layer with 8-bit weights and a scale for each output; the range is outputs, tokens.
kernel void linear_int8(global float* out, global const char4* weights, global const float* scales,
                        global const float4* in, int quads) {
  const int outputs = get_global_size(0), output = get_global_id(0), token = get_global_id(1);
  float sum = 0.0f;
  for (int i = 0; i < quads; ++i) {
    sum += dot(convert_float4(weights[i * outputs + output]), in[token * quads + i]);
  }
  out[token * outputs + output] = sum * scales[output];
}
