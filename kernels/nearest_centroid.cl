// The assignment step of k-means in four dimensions, a point an item.
kernel void nearest_centroid(global int* out, global const float4* points,
                             global const float4* centroids, int count) {
  const float4 point = points[get_global_id(0)];
  float least = INFINITY;
  int nearest = 0;
  for (int i = 0; i < count; ++i) {
    const float4 step = point - centroids[i];
    const float squared = dot(step, step);
    nearest = squared < least ? i : nearest;
    least = fmin(least, squared);
  }
  out[get_global_id(0)] = nearest;
}
