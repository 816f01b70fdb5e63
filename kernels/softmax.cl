// A row an item.
kernel void softmax(global float* out, global const float* in, int columns) {
  const int start = get_global_id(0) * columns;
  float top = in[start];
  for (int i = 1; i < columns; ++i) top = fmax(top, in[start + i]);
  float sum = 0.0f;
  for (int i = 0; i < columns; ++i) sum += exp(in[start + i] - top);
  for (int i = 0; i < columns; ++i) out[start + i] = exp(in[start + i] - top) / sum;
}
