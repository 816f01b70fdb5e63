"""An ordinary pyopencl program, which knows nothing of lwstune: edges.py [WIDTH HEIGHT]."""
import hashlib
import sys

import numpy as np
import pyopencl as cl

SOURCE = """
kernel void blur(global const float* in, global float* out, int width, int height) {
  const int x = get_global_id(0), y = get_global_id(1);
  float sum = 0;
  for (int v = y - RADIUS; v <= y + RADIUS; ++v)
    for (int u = x - RADIUS; u <= x + RADIUS; ++u) sum += in[clamp(v, 0, height - 1) * width + clamp(u, 0, width - 1)];
  out[y * width + x] = sum;
}

kernel void edges(global const float* in, global float* out, int width, int height) {
  const int x = get_global_id(0), y = get_global_id(1);
  out[y * width + x] = fabs(in[y * width + x] - in[y * width + max(x - 1, 0)]);
}
"""

width, height = map(int, sys.argv[1:] or (1280, 720))
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
program = cl.Program(context, SOURCE).build("-DRADIUS=1")
blur, edges = program.blur, program.edges
image = np.random.default_rng(1).random(width * height, np.float32)
sharp, soft, found = (cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=image) for _ in range(3))
for _frame in range(20):
    blur(queue, (width, height), (1, 16), sharp, soft, np.int32(width), np.int32(height))
    edges(queue, (width, height), (1, 16), soft, found, np.int32(width), np.int32(height))
    cl.enqueue_copy(queue, image, found)
print(hashlib.sha256(image.tobytes()).hexdigest()[:16])
