"""Times `disaggregate` on a year at 8 s, from CSV to report, against merely reading the file.

python experiments/household_speed.py [DAYS]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from common import shared_house
from nilmtk_plus.report.csv_files import write_power

PERIOD = 8
COMMAND = "from nilmtk_plus.cli import main; main()"


def write_meter(path: Path, days: int) -> None:
    """Four real weeks, over and over, with the noise that keeps repeats from compressing."""
    real = shared_house("refit_8s.h5", 2, PERIOD).mains.to_numpy()
    index = pd.date_range("2023", periods=days * 86400 // PERIOD, freq=f"{PERIOD}s")
    watts = np.resize(real, len(index)) + np.random.default_rng(0).integers(-2, 3, len(index))
    write_power(pd.DataFrame({"power (W)": watts.round()}, index), path)


def main(days: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        file, out = Path(folder, "meter.csv"), Path(folder, "out")
        write_meter(file, days)
        options = ["--timezone", "UTC", "--price", "0.3,0-7=0.1", "--out", str(out)]
        began = time.perf_counter()
        child = subprocess.Popen(
            [sys.executable, "-c", COMMAND, "disaggregate", file, *options], cwd=folder
        )
        _, status, used = os.wait4(child.pid, 0)
        wall, cpu = time.perf_counter() - began, used.ru_utime + used.ru_stime
        if status:
            sys.exit("The command failed.")

        began, began_cpu = time.perf_counter(), time.process_time()
        rows = len(pd.read_csv(file, parse_dates=["time"]))
        read_wall, read_cpu = time.perf_counter() - began, time.process_time() - began_cpu
        print(f"\n{rows:,} rows")
        print(f"pandas.read_csv: {read_wall:.2f} s, {read_cpu:.2f} s of CPU")
        print(f"disaggregate:    {wall:.2f} s, {cpu:.2f} s of CPU, start-up included")
        print(f"ratio:           {wall / read_wall:.1f}, {cpu / read_cpu:.1f} by CPU")
        print(f"peak memory:     {used.ru_maxrss / 1e6:.2f} GB")
        print(f"report:          {(out / 'report.html').stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 365)
