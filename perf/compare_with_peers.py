#!/usr/bin/env python3
"""Times crosswave's bandwidth cases beside nvbandwidth, and beside BabelStream if it is given."""

import argparse
import csv
import json
import statistics
import subprocess
import time

CASES = [str(index) for index in range(35)]


def timed(command):
    start = time.perf_counter()
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return output, time.perf_counter() - start


def measure(command, runs):
    """Each case's sums, and the wall times, of a program with nvbandwidth's JSON."""
    sums, walls = {}, []
    for _ in range(runs):
        output, wall = timed(command + ["--json"])
        walls.append(wall)
        for case in json.loads(output)["nvbandwidth"]["testcases"]:
            if case["status"] == "Passed":
                sums.setdefault(case["name"], []).append(case["sum"])
    return sums, walls


def summary(values):
    return f"{statistics.median(values):9.2f} ({min(values):.2f} to {max(values):.2f})"


def row(name, ours, theirs):
    share = 100 * statistics.median(ours) / statistics.median(theirs)
    print(f"{name:42}{summary(ours):32}{summary(theirs):32}{share:6.1f}%")


def babelstream_copy(program, mebibytes):
    """GB/s with the bytes counted once, as nvbandwidth counts them."""
    doubles = mebibytes * 2**20 // 8
    output, _ = timed([program, "--arraysize", str(doubles), "--only", "Copy", "--csv", "--gigabytes"])
    lines = output.splitlines()
    header = next(i for i, line in enumerate(lines) if line.startswith("function"))
    record = next(csv.DictReader(lines[header:]))
    return next(float(value) for key, value in record.items() if key.startswith("max_") and "per_sec" in key) / 2


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ours", help="the path of crosswave-nvbandwidth")
    parser.add_argument("nvbandwidth", help="the path of nvbandwidth")
    parser.add_argument("--babelstream", help="the path of BabelStream's CUDA or HIP program")
    parser.add_argument("--mebibytes", type=int, default=512)
    parser.add_argument("--cases", nargs="+", default=CASES)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--peer-runs", type=int, default=1)
    options = parser.parse_args()
    size = ["-b", str(options.mebibytes)]
    common = size + ["-t"] + options.cases

    theirs, their_walls = measure([options.nvbandwidth] + common, options.peer_runs)
    ours, our_walls = measure([options.ours] + common, options.runs)
    print(f"{str(options.mebibytes) + ' MiB':42}{'crosswave':32}{'nvbandwidth':32} share")
    for name, values in theirs.items():
        row(name, ours[name], values)
    row("wall time, s", our_walls, their_walls)
    row("wall time with --noReuse, s", measure([options.ours, "--noReuse"] + common, 1)[1], their_walls)

    if options.babelstream:
        local, _ = measure([options.ours] + size + ["-p", "device_local"], options.runs)
        peer = [babelstream_copy(options.babelstream, options.mebibytes)]
        print(f"{'':74}BabelStream's best copy")
        for name, values in local.items():
            row(name, values, peer)


if __name__ == "__main__":
    main()
