// An element of the product an item; the range is columns, rows.
kernel void gemm(global float* out, global const float* a, global const float* b, int columns,
                 int depth) {
  const int column = get_global_id(0), row = get_global_id(1);
  float sum = 0.0f;
  for (int i = 0; i < depth; ++i) sum += a[row * depth + i] * b[i * columns + column];
  out[row * columns + column] = sum;
}
