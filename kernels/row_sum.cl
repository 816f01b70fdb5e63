// The sum of each row. LANES items share a row, each with SUMS running sums, and then add up in a tree.
kernel void row_sum(global float* out, global const float* in, local float* shared, int columns) {
  const int lane = get_local_id(0), row = get_global_id(1);
  local float* own = shared + get_local_id(1) * LANES;
  float sums[SUMS] = {0.0f};
  for (int start = lane; start < columns; start += LANES * SUMS) {
#pragma unroll
    for (int i = 0; i < SUMS; ++i) sums[i] += in[row * columns + start + i * LANES];
  }
  for (int i = 1; i < SUMS; ++i) sums[0] += sums[i];
  own[lane] = sums[0];
  for (int step = LANES / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < step) own[lane] += own[lane + step];
  }
  if (lane == 0) out[row] = own[0];
}
