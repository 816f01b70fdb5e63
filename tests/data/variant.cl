kernel void tiles(global int* out, local int* room) {
  room[get_local_id(0)] = get_global_id(0);
  out[get_global_id(0)] = room[get_local_id(0)];
}
