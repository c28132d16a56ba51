"""Runs MediaPipe's own runtime in its own environment: mediapipe_worker.py PICTURES.npy.

Prints the CPU seconds that it took over the pictures, once started.
"""

import sys
import time

import mediapipe
import numpy as np

if __name__ == "__main__":
    pictures = np.load(sys.argv[1])
    with mediapipe.solutions.pose.Pose(model_complexity=1) as pose:
        pose.process(pictures[0])
        began = time.process_time()
        for rgb in pictures:
            pose.process(rgb)
        print(time.process_time() - began)
