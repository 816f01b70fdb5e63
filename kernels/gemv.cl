// A row an item.
kernel void gemv(global float* out, global const float* matrix, global const float* vector,
                 int columns) {
  const int row = get_global_id(0);
  float sum = 0.0f;
  for (int i = 0; i < columns; ++i) sum += matrix[row * columns + i] * vector[i];
  out[row] = sum;
}
