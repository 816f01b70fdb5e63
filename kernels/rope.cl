// Rotary position embedding, in place; the range is pairs, heads, tokens.
kernel void rope(global float2* values, global const float* angles) {
  const int pairs = get_global_size(0), pair = get_global_id(0), token = get_global_id(2);
  const int i = (token * get_global_size(1) + get_global_id(1)) * pairs + pair;
  const float angle = angles[token * pairs + pair];
  const float2 v = values[i];
  values[i] = (float2)(v.x * cos(angle) - v.y * sin(angle), v.x * sin(angle) + v.y * cos(angle));
}
