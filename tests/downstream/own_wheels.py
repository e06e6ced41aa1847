"""Run by wheel.sh, where the wheels audio_ops and video_ops are installed, and no viewfold."""

import importlib.util
import pickle
import sys
import unittest

import audio_ops.numpy
import audio_ops.torch
import numpy as np
import torch
import video_ops.numpy
import video_ops.torch


class OwnWheels(unittest.TestCase):
    def test_there_is_no_viewfold(self):
        self.assertEqual([name for name in sys.modules if name.startswith("viewfold")], [])
        self.assertIsNone(importlib.util.find_spec("viewfold"))

    def test_numpy(self):
        for ops in audio_ops.numpy, video_ops.numpy:
            self.assertEqual(ops.rms([[17, 7], [1, 7]], axis=1).tolist(), [13, 5])
            self.assertEqual(ops.trimmed_mean([9, 1, 2, 4], 0, 0.25), 3)
            self.assertEqual(ops.every_nth(np.arange(5), 0).tolist(), [0, 2, 4])
            self.assertEqual(ops.rms(np.full((64, 1 << 14), 3.0)), 3)
            self.assertIs(pickle.loads(pickle.dumps(ops.rms)), ops.rms)

    def test_each_has_its_own_errors(self):
        with self.assertRaises(np.exceptions.AxisError) as caught:
            audio_ops.numpy.rms([1.0], axis=3)
        self.assertIsInstance(caught.exception, audio_ops.Error)
        self.assertNotIsInstance(caught.exception, video_ops.Error)

    def test_errors_are_pickled(self):
        for options in {"axis": 3}, {"axis": 0, "cut": 2}:
            with self.assertRaises(audio_ops.Error) as caught:
                audio_ops.numpy.trimmed_mean([1.0], **options)
            copy = pickle.loads(pickle.dumps(caught.exception))
            self.assertIs(type(copy), type(caught.exception))

    def test_torch(self):
        for rms in audio_ops.torch.rms, video_ops.torch.rms:
            for function in rms, torch.compile(lambda x, rms=rms: rms(x), backend="aot_eager"):
                x = torch.tensor([1.0, 7.0], requires_grad=True)
                function(x).backward()
                torch.testing.assert_close(x.grad, torch.tensor([0.1, 0.7]))

    def test_a_batch_sums_the_gradient_of_a_shared_weight(self):
        x, weight = torch.arange(6.0).view(3, 2), torch.ones(2, requires_grad=True)
        torch.vmap(video_ops.torch.dot, (0, None))(x, weight).sum().backward()
        self.assertEqual(weight.grad.tolist(), [6, 9])

    def test_each_has_its_own_helpers_in_torch(self):
        for package in audio_ops, video_ops:
            helpers = getattr(torch.ops, f"{package.__name__}__viewfold_internal")
            with self.assertRaises(package.Error):
                helpers.zero_or_refuse(torch.ones(1), "refused")

    def test_stock_ops_are_linked_only_where_they_are_called(self):
        for package, wanted in (audio_ops, ["views"]), (video_ops, ["reductions", "views"]):
            modules = package._viewfold._native._stock_modules()
            self.assertEqual([name for name, ops in modules if ops], wanted)
        self.assertEqual(video_ops.numpy.total([1.0, 2.0, 4.0], 0), 7)


unittest.main()
