// More kinds of launch than the corpus has, on which the search's constants were chosen.
// They are only timed, so each takes the same arguments: `n` is a depth or a count of steps.
#define KERNEL(name) kernel void name(global float* out, global const float* in, int n)
#define X ((int)get_global_id(0))
#define Y ((int)get_global_id(1))
#define Z ((int)get_global_id(2))
#define W ((int)get_global_size(0))
#define H ((int)get_global_size(1))
#define D ((int)get_global_size(2))

KERNEL(product_row_first) {
  float sum = 0;
  for (int i = 0; i < n; ++i) sum += in[X * n + i] * in[W * n + i * H + Y];
  out[X * H + Y] = sum;
}

KERNEL(product_blocked) {
  float4 sum[4] = {0, 0, 0, 0};
  for (int i = 0; i < n; ++i) {
    const float4 b = vload4(i * W + X, in + 4 * H * n);
    for (int row = 0; row < 4; ++row) sum[row] += in[(4 * Y + row) * n + i] * b;
  }
  for (int row = 0; row < 4; ++row) vstore4(sum[row], (4 * Y + row) * W + X, out);
}

KERNEL(product_batched) {
  float sum = 0;
  for (int i = 0; i < n; ++i) sum += in[(Z * H + Y) * n + i] * in[D * H * n + (Z * n + i) * W + X];
  out[(Z * H + Y) * W + X] = sum;
}

KERNEL(distances) {
  float sum = 0;
  for (int i = 0; i < n; ++i) sum += fabs(in[X * n + i] - in[(W + Y) * n + i]);
  out[Y * W + X] = sum;
}

KERNEL(column_sums) {
  float sum = 0;
  for (int i = 0; i < n; ++i) sum += in[i * W + X];
  out[X] = sum;
}

KERNEL(row_scan) {
  float sum = 0;
  for (int i = 0; i < n; ++i) out[X * n + i] = sum += in[X * n + i];
}

KERNEL(attraction) {
  const float4 self = vload4(X, in);
  float4 pull = 0;
  for (int i = 0; i < n; ++i) {
    const float4 step = vload4(i, in) - self;
    pull += step * rsqrt(dot(step, step) + 0.01f);
  }
  vstore4(pull, X, out);
}

KERNEL(escape_time) {
  const float2 c = (float2)(3.0f * X / W - 2, 2.0f * Y / H - 1);
  float2 z = 0;
  int steps = 0;
  for (; steps < n && dot(z, z) < 4; ++steps) z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
  out[Y * W + X] = steps;
}

KERNEL(polynomial) {
  float sum = 0;
  for (int i = 0; i < n; ++i) sum = sum * in[X] + exp(-sum * sum);
  out[X] = sum;
}

KERNEL(vertical_filter) {
  float sum = 0;
  for (int i = 0; i < n; ++i) sum += in[(Y + i) * W + X];
  out[Y * W + X] = sum;
}

KERNEL(window) {
  float sum = 0;
  for (int v = 0; v < n; ++v) {
    for (int u = 0; u < n; ++u) sum += in[(Y + v) * (W + n) + X + u];
  }
  out[Y * W + X] = sum;
}

KERNEL(rotate_plane) {
  out[Y * W + X] = in[(int)(0.5f * X + 0.87f * Y) * 4096 + (int)(0.87f * X - 0.5f * Y + H)];
}

KERNEL(copy_row_first) { out[X * H + Y] = n * in[X * H + Y]; }

KERNEL(copy_plane_first) { out[(X * H + Y) * D + Z] = n * in[(X * H + Y) * D + Z]; }

KERNEL(filter_channel_first) {
  float sum = 0;
  for (int tap = 0; tap < 9; ++tap) sum += in[(X * (D + 2) + Z + tap / 3) * (H + 2) + Y + tap % 3];
  out[(X * D + Z) * H + Y] = sum;
}

KERNEL(pointwise) {
  float sum = 0;
  for (int i = 0; i < n; ++i) sum += in[(i * H + Y) * W + X] * in[n * H * W + Z * n + i];
  out[(Z * H + Y) * W + X] = sum;
}

KERNEL(upsample) { out[(Z * H + Y) * W + X] = in[(Z * H + Y) / n * W + X / n]; }

KERNEL(swap_outer_axes) { out[(Y * D + Z) * W + X] = n * in[(Z * H + Y) * W + X]; }

KERNEL(scatter_read) { out[X] = in[(uint)X * 2654435761u % (uint)n]; }
