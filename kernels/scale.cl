// In place, four values an item.
kernel void scale(global float4* values, float factor) {
  values[get_global_id(0)] *= factor;
}
