kernel void sobel(global uchar* out, global const uchar* in) {
  const int width = get_global_size(0), height = get_global_size(1);
  const int x = get_global_id(0), y = get_global_id(1);
  const int left = max(x - 1, 0), right = min(x + 1, width - 1);
  global const uchar* up = in + max(y - 1, 0) * width;
  global const uchar* row = in + y * width;
  global const uchar* down = in + min(y + 1, height - 1) * width;
  const int dx = up[right] + 2 * row[right] + down[right] - up[left] - 2 * row[left] - down[left];
  const int dy = down[left] + 2 * down[x] + down[right] - up[left] - 2 * up[x] - up[right];
  out[y * width + x] = convert_uchar_sat(abs(dx) + abs(dy));
}
