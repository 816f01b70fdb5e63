// BT.601 in fixed point, a pixel an item.
kernel void nv12_to_rgba(global uchar4* out, global const uchar* luma,
                         global const uchar2* chroma) {
  const int width = get_global_size(0), x = get_global_id(0), y = get_global_id(1);
  const int light = 298 * (luma[y * width + x] - 16) + 128;
  const int2 uv = convert_int2(chroma[y / 2 * (width / 2) + x / 2]) - 128;
  const int4 colour =
      (int4)(light + 409 * uv.y, light - 100 * uv.x - 208 * uv.y, light + 516 * uv.x, 65280);
  out[y * width + x] = convert_uchar4_sat(colour / 256);
}
