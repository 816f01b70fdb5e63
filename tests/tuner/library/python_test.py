"""The Python package, once pip has installed it. package_test.cpp runs this under the scripted clock."""
import subprocess
import sys
import unittest

import lwstune
import numpy as np
import pyopencl as cl
import pyopencl.array

BUMP = "kernel void bump(global int* data, int by) { data[get_global_id(0)] += by; }"
ADD = """kernel void add(global float* c, global const float* a, int n) {
  const int i = get_global_id(0);
  if (i < n) c[i] = (TYPE)a[i] + (block_size_x == 16 ? 2 : 1);
}"""


class WithQueue(unittest.TestCase):
    def setUp(self):
        self.queue = cl.CommandQueue(cl.create_some_context(interactive=False))
        self.data = pyopencl.array.to_device(self.queue, np.ones(1 << 16, np.int32))

    def test_an_in_place_kernel_is_tuned_and_runs_once(self):
        with lwstune.Tuner(self.queue, level="fast") as tuner:
            tuner.add("bump", BUMP)
            self.assertIsNone(tuner.lookup("bump", 1 << 16, 1))
            first = tuner.enqueue("bump", 1 << 16, 1, self.data, np.int32(2))
            tuner.enqueue("bump", (1 << 16,), (1,), self.data.data, np.int32(3), wait_for=[first]).wait()
            self.assertEqual(set(self.data.get()), {6})
            self.assertGreater(tuner.lookup("bump", 1 << 16, 1), (1,))
            self.assertEqual(tuner.activity()["swept"], 1)
        self.assertRaisesRegex(lwstune.Error, "closed", tuner.flush)

    def test_faults_name_their_cause(self):
        tuner = lwstune.Tuner(self.queue, store="")
        self.assertRaisesRegex(lwstune.Error, "missing_name", tuner.add, "f", "kernel void f() { missing_name; }")
        tuner.add("bump", BUMP)
        self.assertRaisesRegex(TypeError, "argument 1 is a int", tuner.enqueue, "bump", 64, None, self.data, 2)
        self.assertRaisesRegex(ValueError, "as many axes", tuner.enqueue, "bump", 64, (1, 1), self.data, np.int32(2))
        self.assertRaisesRegex(ValueError, "'quick' is not one of", lwstune.Tuner, self.queue, level="quick")

    def test_the_alternative_with_fewer_items_is_chosen(self):
        tuner = lwstune.Tuner(self.queue, store="", level="fast")
        tuner.add("bump", BUMP)
        tuner.add("bump4", "kernel void bump4(global int4* data, int by) { data[get_global_id(0)] += by; }")
        operation = lwstune.Operation(tuner, "bump")
        operation.offer("single", "bump", 1 << 16, None, self.data, np.int32(2))
        operation.offer("vector", "bump4", 1 << 14, None, self.data, np.int32(2))
        operation.enqueue().wait()
        self.assertEqual((operation.choose(), set(self.data.get())), ("vector", {3}))


class WithoutQueue(unittest.TestCase):
    def test_every_variant_comes_back_with_the_fastest_first(self):
        a = np.arange(10000, dtype=np.float32)
        variants = lwstune.tune_kernel("add", ADD, a.size, [np.zeros_like(a), a, np.int32(a.size)],
                                       {"block_size_x": [4, 16, 64, 128], "TYPE": ["float", "int"]},
                                       restrictions=["not (TYPE == 'int' and 4 <= block_size_x <= 64)"], answer=[a + 1, None, None])
        self.assertEqual(len(variants), 5)
        self.assertEqual(variants[0].parameters, {"block_size_x": 64, "TYPE": "float"})
        self.assertLess(variants[0].time, variants[3].time)
        self.assertEqual((variants[4].parameters["block_size_x"], variants[4].status, variants[4].time), (16, "wrong", None))

    def test_a_wrong_restriction_is_named(self):
        with self.assertRaisesRegex(lwstune.Error, "block_size_w"):
            lwstune.tune_kernel("add", ADD, 8, [], {"block_size_x": [4]}, restrictions=["block_size_w > 1"])

    def test_attach_tunes_at_exit(self):
        script = f"""import lwstune; lwstune.attach(store="attached.db", level="fast")
import numpy as np, pyopencl as cl, pyopencl.array
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
data = pyopencl.array.to_device(queue, np.ones(1 << 16, np.int32))
cl.Program(queue.context, {BUMP!r}).build().bump(queue, data.shape, (1,), data.data, np.int32(2))
print(set(data.get().tolist()))"""
        self.assertEqual(subprocess.check_output([sys.executable, "-c", script]), b"{3}\n")
        self.assertIn(b'"outcome":"tuned"', subprocess.check_output(
            [sys.prefix + "/bin/lwstune", "list", "--json", "--store", "attached.db"]).replace(b" ", b""))


unittest.main()
