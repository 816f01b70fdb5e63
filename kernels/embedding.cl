// Gathers a table's rows; the range is quads of a row, tokens.
kernel void embedding(global float4* out, global const float4* table, global const int* tokens) {
  const int quads = get_global_size(0), quad = get_global_id(0), token = get_global_id(1);
  out[token * quads + quad] = table[tokens[token] * quads + quad];
}
