// out = a * b. A group of GROUP_X by GROUP_Y items computes one tile of the product, each item
// WORK_X by WORK_Y elements of it, from slices of a and b that are DEPTH deep and lie in local memory.
#define TILE_X (GROUP_X * WORK_X)
#define TILE_Y (GROUP_Y * WORK_Y)
#define ITEMS (GROUP_X * GROUP_Y)

// With STRIDED an item's columns are a group apart; without, side by side.
#if STRIDED
#define COLUMN(i) (x + (i) * GROUP_X)
#else
#define COLUMN(i) (x * WORK_X + (i))
#endif

kernel __attribute__((reqd_work_group_size(GROUP_X, GROUP_Y, 1)))
void tiled_gemm(global float* restrict out, global const float* restrict a,
                global const float* restrict b, int columns, int depth) {
  local float a_slice[DEPTH][TILE_Y + PAD];
  local float b_slice[DEPTH][TILE_X];
  const int x = get_local_id(0), y = get_local_id(1), item = y * GROUP_X + x;
  const int left = get_group_id(0) * TILE_X, top = get_group_id(1) * TILE_Y;
  float sums[WORK_Y][WORK_X] = {{0.0f}};

  for (int start = 0; start < depth; start += DEPTH) {
#pragma unroll
    for (int first = 0; first < TILE_Y * DEPTH; first += ITEMS) {
      const int at = first + item;
      if (TILE_Y * DEPTH % ITEMS == 0 || at < TILE_Y * DEPTH)
        a_slice[at % DEPTH][at / DEPTH] = a[(top + at / DEPTH) * depth + start + at % DEPTH];
    }
#pragma unroll
    for (int first = 0; first < TILE_X * DEPTH; first += ITEMS) {
      const int at = first + item;
      if (TILE_X * DEPTH % ITEMS == 0 || at < TILE_X * DEPTH)
        b_slice[at / TILE_X][at % TILE_X] = b[(start + at / TILE_X) * columns + left + at % TILE_X];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < DEPTH; ++k) {
#pragma unroll
      for (int j = 0; j < WORK_Y; ++j) {
#pragma unroll
        for (int i = 0; i < WORK_X; ++i) sums[j][i] += a_slice[k][y * WORK_Y + j] * b_slice[k][COLUMN(i)];
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

#pragma unroll
  for (int j = 0; j < WORK_Y; ++j) {
#pragma unroll
    for (int i = 0; i < WORK_X; ++i) out[(top + y * WORK_Y + j) * columns + left + COLUMN(i)] = sums[j][i];
  }
}
