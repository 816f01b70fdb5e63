// A sparse matrix in ELLPACK-R form times a vector, a row an item.
kernel void spmv(global float* out, global const float* values, global const int* columns,
                 global const int* lengths, global const float* vector) {
  const int row = get_global_id(0), rows = get_global_size(0);
  float sum = 0.0f;
  for (int i = 0; i < lengths[row]; ++i)
    sum += values[i * rows + row] * vector[columns[i * rows + row]];
  out[row] = sum;
}
